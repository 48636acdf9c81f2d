// Every check and counter. A new one is a folder and a line in list.c.
#pragma once

#include "common/emulator/observers/shared/observer.h"

// Ends with NULL.
extern const Observer *const OBSERVER_LIST[];
