// Keeps track of the bytes that each thread has written in its own arrays.
#pragma once

#include "common/emulator/observers/initcheck/state.h"

void check_local_access(InitBlock *block, const Access *access);
void locals_free(InitBlock *block);
