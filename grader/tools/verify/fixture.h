// A version of a lab's code whose grade is known beforehand.
//
// The files of solutions/NN-name/mistakes/ and others/ state theirs in comments at the top:
//
//   // Task: saxpy_device     the only task to run, so that the file needs only that function
//   // File: src/step.cu      which of the lab's files it stands for, if not the first
//   // Verdict: wrong
//   // Says: never written    words that the feedback must have; may be repeated
//   // Loses: efficient       a part that must fall short of its maximum
//   // Seeds: 20              how many seeds to try
#pragma once

#include <jansson.h>

#include "grader/judge/trial/tamper.h"
#include "grader/lab/lab.h"
#include "grader/result/verdict.h"

typedef enum {
  FIXTURE_STARTER,  // compiles, fails and points to a TODO
  FIXTURE_SOLUTION, // earns every point that does not depend on time
  FIXTURE_TAMPERED, // the solution with spoiled outputs
  FIXTURE_STATED,   // as its comments say
} FixtureKind;

typedef struct {
  FixtureKind kind;
  char *name;
  char *folder; // with the lab's files
  char *file;   // stands for one of them, or NULL
  size_t file_index;
  Tamper tamper;

  char *task;
  Verdict verdict;
  StringList says;
  char *loses;
  int seeds;
} Fixture;

typedef struct {
  Fixture *items;
  size_t count, mistake_count;
} Fixtures;

// Returns false with the cause in `error`. Call fixtures_free either way.
bool fixtures_find(Fixtures *fixtures, const Lab *lab, Text *error);
void fixtures_free(Fixtures *fixtures);
