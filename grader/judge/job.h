// One submission for one lab, on its way from files to a result.
#pragma once

#include "grader/judge/trial/trial.h"

typedef struct {
  const Lab *lab;
  Submission submission;
  Evidence evidence;
  Build check;    // the lab's check.c
  Build checked;  // the student's code for the emulator and the sanitizers
  Build hardware; // the same for timing; has no sources if the hardware is not here

  // For `gpulab verify`; set them after job_begin.
  const char *only_task;
  Tamper tamper;
  bool is_untimed;
} Job;

// Takes the lab's files as submission_take does. A failure shows in the job's result.
void job_begin(Job *job, const Session *session, const Lab *lab, const char *folder,
               const char *first_file);

// Builds what all the jobs need, in parallel.
void jobs_build(Job *jobs, size_t count, const Session *session);

// Runs and judges a job that has been built, and frees it. Returns its result (result/result.h).
json_t *job_finish(Job *job, Session *session);
