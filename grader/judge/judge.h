// From a submission to its result, in three steps, so that many can be built at once.
#pragma once

#include "grader/judge/job.h"

// Takes the lab's files as submission_take does. A failure shows in the job's result.
void job_begin(Job *job, const Session *session, const Lab *lab, const char *folder,
               Substitute substitute);

// Builds what all the jobs need, in parallel.
void jobs_build(Job *jobs, size_t count, const Session *session);

// Runs and judges a job that has been built, and frees it. Returns its result (result/result.h).
json_t *job_finish(Job *job, Session *session);
