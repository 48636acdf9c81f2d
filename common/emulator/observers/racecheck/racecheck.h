// Finds accesses to the same byte that nothing orders. docs/race-checker.md has the algorithm.
#pragma once

#include "common/emulator/observers/shared/observer.h"

extern const Observer racecheck_observer;
