// The rule that a lab's results arise in kernels, from the inputs. Only the emulator can tell.
#pragma once

#include "grader/judge/trial/trial.h"

// After a call: notes where its results came from.
void require_kernel_work(Trial *trial);

// After the last case: fails the task, or marks it for review, if the host had too large a part.
void judge_host_share(Trial *trial);
