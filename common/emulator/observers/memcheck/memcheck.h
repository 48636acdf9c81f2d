// Explains accesses that miss their array, and kernels that end in a fault.
#pragma once

#include "common/emulator/observers/watch.h"

// `buffer` is that of invalid->allocation, or NULL.
void strays_report(Watch *watch, const InvalidAccess *invalid, const Buffer *buffer);
void strays_report_fault(Watch *watch, const Fault *fault);
