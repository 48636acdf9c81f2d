// Tests a lab's check by grading mutants of its solution.
//
// One that is as right as the solution is listed, with the reason, in
// solutions/NN-name/equivalent-mutants.txt:
//
//   bounds, line 18: at MAX_BLOCKS itself, the cap changes nothing
#pragma once

#include "grader/tools/verify/verify.h"

// Prints a line for each mutant that passes, or with `is_verbose` for each one.
void verify_mutants(const Lab *lab, Session *session, const VerifyOptions *options,
                    VerifyTally *tally);
