// Uninitialized values. Loading one is not yet a mistake: it may be padding, or belong to a thread
// whose result is thrown away. So it taints the registers and memory that it passes through, and is
// reported, at the load that it came from, once it affects a branch, an address or a result that
// the host fetches.
#pragma once

#include "common/emulator/observers/shared/observer.h"

extern const Observer initcheck_observer;
