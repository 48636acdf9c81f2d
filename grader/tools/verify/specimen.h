// A version of a lab's code whose grade is known beforehand.
//
// The files of solutions/NN-name/mistakes/ and others/ state theirs in comments at the top:
//
//   // Task: saxpy_device     the only task to run, so that the file needs only that function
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
  SPECIMEN_STARTER,  // compiles, fails and points to a TODO
  SPECIMEN_SOLUTION, // earns every point that does not depend on time
  SPECIMEN_TAMPERED, // the solution with spoiled outputs
  SPECIMEN_STATED,   // as its comments say
} SpecimenKind;

typedef struct {
  SpecimenKind kind;
  char *name;
  char *folder; // with the lab's files
  char *file;   // stands in for the lab's first file, or NULL
  Tamper tamper;

  char *task;
  Verdict verdict;
  StringList says;
  char *loses;
  int seeds;
} Specimen;

typedef struct {
  Specimen *items;
  size_t count;
} Specimens;

// Returns false with the cause in `error`. Call specimens_free either way.
bool specimens_find(Specimens *specimens, const char *kit, const Lab *lab, Text *error);
void specimens_free(Specimens *specimens);
