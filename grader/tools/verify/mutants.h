// Small mechanical changes to a solution, each of which a good check notices.
#pragma once

#include <stddef.h>

typedef struct {
  char *name;   // "bounds, line 12": a line has at most one mutant of each kind
  char *line;   // as it now reads, without its indent and comment
  char *source; // the whole file
} Mutant;

typedef struct {
  Mutant *items;
  size_t count;
} Mutants;

Mutants mutants_of(const char *source);
void mutants_free(Mutants *mutants);
