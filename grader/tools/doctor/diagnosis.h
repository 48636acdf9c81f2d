// Walks the chain from the card to the compiler, and says what is wrong with each link.
#pragma once

#include "grader/tools/doctor/survey.h"

typedef enum {
  HEALTH_GOOD,
  HEALTH_NOTE, // gpulab works, but the user should know
  HEALTH_BAD,
} Health;

typedef struct {
  Text text;
  size_t bad_count;
} Diagnosis;

// Adds a line, and below it the remedy unless that is NULL.
void diagnosis_add(Diagnosis *diagnosis, Health health, const char *topic, const char *remedy,
                   const char *format, ...) PRINTF_LIKE(5);

void diagnose(Diagnosis *diagnosis, const Survey *survey, const Toolchain *toolchain);
void diagnose_cache(Diagnosis *diagnosis, const char *cache);
