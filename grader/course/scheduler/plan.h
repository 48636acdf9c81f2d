// The work still to do, as files, so that it can be done where the gradebook cannot be reached.
//
//   DIR/work/tasks/FINGERPRINT-SOURCE/NN-name/   the files to grade
//   DIR/work/results/FINGERPRINT-SOURCE.json     appears whole, and is removed once it is recorded
#pragma once

#include "grader/backend/choice.h"
#include "grader/course/gradebook/gradebook.h"
#include "grader/os/sandbox/sandbox.h"

typedef struct {
  char *work; // DIR/work, as an absolute path
  uint64_t seed;
  BackendChoice backend;
  Isolation isolation;
  unsigned compile_seconds;
  unsigned jobs;          // tasks at once; 0 leaves it to the machine
  StringList tasks, labs; // each task's name, and its lab
} Plan;

// Adds a task, with its files, for each result that the gradebook waits for. What the emulator
// could not run is not tried twice. Returns false with the cause in book->error.
bool plan_add_tasks(Plan *plan, Gradebook *book);
void plan_clear_tasks(Plan *plan);
void plan_free(Plan *plan);

// The caller frees both.
char *task_folder(const Plan *plan, const char *task);
char *task_result_path(const Plan *plan, const char *task);

// Moves finished results into the gradebook, and adds the number that were grades to `done`.
// Returns false with the cause in book->error.
bool plan_collect(const Plan *plan, Gradebook *book, size_t *done);

// For tasks that run elsewhere, each with a share of `share_size` tasks. Loading keeps only one
// share. Call plan_free whatever that returns.
bool plan_save(const Plan *plan, size_t share_size, const char *path);
bool plan_load(Plan *plan, const char *path, size_t share, Text *error);
