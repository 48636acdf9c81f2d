// Counts what a launch costs, line by line.
#pragma once

#include "common/emulator/observers/shared/observer.h"

extern const Observer counters_observer;
