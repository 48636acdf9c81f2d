// What one instruction takes of the SM's units, and when its result is there.
#pragma once

#include "common/emulator/observers/timing/sm_state.h"

Unit unit_for(SassKind kind);

// Issues warp->next. Returns the earliest cycle for the instruction after it.
double issue(Sm *sm, SmWarp *warp, double now);
