// Which bytes a launch touched, for the device to compare with work on other streams.
#pragma once

#include "common/emulator/observers/shared/observer.h"

extern const Observer footprint_observer;
