// Keeps track of the bytes that kernels write, and taints what they read from the others.
#pragma once

#include "common/emulator/observers/initcheck/state.h"

void check_initialization(const InitRequest *request);
