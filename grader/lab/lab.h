// A lab, as its lab.ini describes it.
#pragma once

#include "common/diag/counters.h"
#include "grader/os/string_list.h"

typedef enum { PART_CORRECT, PART_SAFE, PART_EFFICIENT, PART_FAST, PART_COUNT } Part;

// As in lab.ini and JSON: "correct".
extern const char *const PART_NAMES[PART_COUNT];

enum { MAX_HINTS = 3, MAX_SOURCE_BYTES = 1 << 20 };

typedef struct {
  char *name;
  Counter counter; // COUNTER_COUNT until it is set
  double most;
  char *per; // the unit of work, which check.c charges by the same word
  char *advice;
  char *figure; // in place of a counter: what the check itself works out and charges
} Budget;

typedef struct {
  char *name; // "03-saxpy"
  char *folder;
  char *title;
  char *header;
  StringList files;     // what a student hands in
  StringList libraries; // those of cub, thrust and the like that may be used
  bool is_cuda;
  bool needs_kernels; // outputs must have been computed by kernels

  double points[PART_COUNT];
  Budget *budgets;
  size_t budget_count;
  double fast_from, fast_full; // the shares of the ceiling that earn no points and all points
  bool fast_is_estimated;      // scored from the estimate for an H100, in place of a measured time
  double most_estimated_ms;    // on an H100, for the Efficient points; 0 is no bound

  double call_seconds, memory_mib;
  char *hints[MAX_HINTS];
} Lab;

// What the settings as a whole lack, or NULL.
const char *lab_find_gap(const Lab *lab);

int lab_hint_count(const Lab *lab);
bool lab_has_file_ending(const Lab *lab, const char *suffix);
void lab_free(Lab *lab);

// Whether the file is compiled, rather than included.
bool is_source_file(const char *name);
