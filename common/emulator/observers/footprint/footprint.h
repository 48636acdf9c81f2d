// Which bytes a launch touched, for the device to compare with work on other streams.
#pragma once

#include "common/emulator/observers/watch.h"

void footprint_record(Watch *watch, const Request *request);

// Also leaves the buffers ready for the next launch.
Footprint footprint_collect(Watch *watch);
