// Where the kit and the user's own data are.
#pragma once

#include "common/base/text.h"

// Every path is absolute.
typedef struct {
  char *kit;      // holds labs/ and common/
  char *programs; // holds gpulab itself and the emulated device
  char *cache;    // builds, which can be made again
  char *data;     // the history, which cannot

  const struct Sandbox *sandbox; // for students' code, or NULL
} Paths;

// Returns false with the cause in `error`. Call paths_free either way.
bool paths_find(Paths *paths, Text *error);
void paths_free(Paths *paths);
