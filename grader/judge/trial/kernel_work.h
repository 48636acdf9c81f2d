// The rule that kernels, not the host, compute a lab's results. Only the emulator can tell.
#pragma once

#include "grader/judge/trial/trial.h"

// After a call: fails the case if its outputs cannot have been computed by kernels.
void require_kernel_work(Trial *trial);

// After the last case: fails the task, or marks it for review, if the host had too large a part.
void judge_host_share(Trial *trial);
