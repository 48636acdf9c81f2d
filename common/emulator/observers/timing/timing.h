// Estimates each launch's time on its card. It needs the program's SASS, and without that it sits
// every launch out. docs/estimates.md describes the model.
#pragma once

#include "common/emulator/observers/shared/observer.h"

extern const Observer timing_observer;
