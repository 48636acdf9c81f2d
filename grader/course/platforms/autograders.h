// One student's run, in the form that an autograding platform reads.
#pragma once

#include <jansson.h>

typedef struct {
  const char *name;
  json_t *(*convert)(const json_t *results); // from an array of results, or of gradebook entries
} Platform;

// "gradescope", "autolab" or "prairielearn"; else NULL.
const Platform *platform_named(const char *name);
