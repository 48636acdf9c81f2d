// Whether the right threads meet at barriers and warp-level instructions, and waits that never end.
#pragma once

#include "common/emulator/observers/shared/observer.h"

extern const Observer synccheck_observer;
