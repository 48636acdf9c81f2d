// What is compiled for a lab, and with which flags.
#pragma once

#include "grader/judge/job.h"

// Writes the source that makes the header's entries known to the harness. Returns its path for the
// caller to free, or NULL with the cause in errno.
char *write_entries(const Paths *paths, const Lab *lab);

// The job's submission with the harness.
Build student_build(const Job *job, const Session *session, const Backend *backend);

// check.c, and the hidden cases if the kit has them.
Build check_build(const Lab *lab);
