// Explains accesses that miss their array, and the faults that come of them.
#pragma once

#include "common/emulator/observers/shared/observer.h"

extern const Observer memcheck_observer;
