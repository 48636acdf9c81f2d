// Shows that the compilers, the driver and the card fit each other, by compiling and running.
#pragma once

#include "grader/tools/doctor/diagnosis.h"

void prove_by_running(Diagnosis *diagnosis, const Paths *paths, const Toolchain *toolchain,
                      const Survey *survey);
