// Tells whether a stored result is the one that grading would give now.
#pragma once

#include "grader/backend/choice.h"
#include "grader/lab/lab.h"
#include "grader/os/hash.h"
#include "grader/os/paths.h"

// Changes with the lab's check and the kit's harness, but not with its points or its prose.
Hash lab_version(const Paths *paths, const Lab *lab);

// Changes with the version, and with whatever else a result depends on.
Hash lab_fingerprint(const Paths *paths, const Lab *lab, uint64_t seed, BackendChoice backend);
