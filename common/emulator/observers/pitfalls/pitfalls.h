// Warns of what is legal and runs on a card without complaint, but is seldom what was meant.
#pragma once

#include "common/emulator/observers/shared/observer.h"

extern const Observer pitfalls_observer;
