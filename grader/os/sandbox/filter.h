// The seccomp filter: which system calls confined code may make. All others fail.
#pragma once

#include <linux/filter.h>

#include "grader/os/sandbox/sandbox.h"

typedef struct {
  int descriptor; // the same program as a file, for bubblewrap
  struct sock_fprog program;
} Filter;

typedef struct {
  ConfinedKind kind;
  bool uses_gpu;
  bool has_own_processes; // a namespace of them; otherwise it may signal only itself
  bool has_own_user;
} FilterOptions;

// Returns false with the cause in errno. Call filter_free either way.
bool filter_make(Filter *filter, FilterOptions options);

// Confines the calling process. It may be called between fork and exec.
bool filter_load(const Filter *filter);

void filter_free(Filter *filter);
