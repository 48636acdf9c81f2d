// The --out folder of `gpulab class`. It holds the seed and everyone's code and grades, so what
// gpulab keeps there is private, whoever made the folder.
#pragma once

#include "common/base/text.h"

typedef struct {
  char *work; // DIR/work, as an absolute path
  int lock;
} OutFolder;

// Makes it ready, and keeps any other run out. Prints its own errors and returns an exit status.
// Call out_folder_close either way, or after starting from `{.lock = -1}`.
int out_folder_open(OutFolder *out, const char *path);
void out_folder_close(OutFolder *out);
