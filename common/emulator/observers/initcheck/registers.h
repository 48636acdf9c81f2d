// Follows taint through a warp's registers. A warp is traced only while it has any.
#pragma once

#include "common/emulator/observers/initcheck/state.h"

// Taints the variables that the kernel may read before it sets them.
void taint_unset_variables(InitBlock *block, const Actor *actor);
// Taints an output of the instruction under way.
void taint_output(InitBlock *block, const Actor *actor, uint32_t output, uint32_t lane,
                  Origin origin);
// NULL if the lane is not tainted there.
const Origin *taint_in(const WarpTaint *taint, uint32_t reg, uint32_t lane);
// Likewise for a value with some bytes initialized: a small field with its padding, which may be
// used.
const Origin *full_taint_in(const WarpTaint *taint, uint32_t reg, uint32_t lane);
// What arithmetic makes of a value. NULL stands for one that is initialized.
Origin as_computed(const Origin *origin);
// The bits of the result that this operand decides by itself.
uint64_t bits_settled_by(Bitwise operation, uint64_t operand);
void taint_step(InitBlock *block, const InstructionStep *step);
void taints_free(InitBlock *block);
