// Which values arose in kernels, and which the host had already when it handed them to the device.
#pragma once

#include "common/emulator/observers/shared/observer.h"

extern const Observer origins_observer;
