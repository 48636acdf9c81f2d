// The target of cp.async is uninitialized until the thread that started the copy has waited for it.
#pragma once

#include "common/emulator/observers/initcheck/state.h"

void copies_start(const InitRequest *request);
void copies_step(InitBlock *block, const Actor *actor, CopyStep step, uint64_t groups_left);
void copies_free(InitBlock *block);
