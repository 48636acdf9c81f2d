// What the host fetches counts as used.
#pragma once

#include "common/emulator/observers/initcheck/state.h"
#include "common/emulator/observers/shared/observer.h"

void check_download(InitDevice *device, const HostCopy *copy);

// A program that fetches nothing at all has no other results than what it leaves in its buffers.
void note_left_behind(InitDevice *device, const WrittenBytes *buffer);
void report_left_behind(InitDevice *device);
