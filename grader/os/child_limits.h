// The limits on a confined child that the kernel cannot enforce for us, and so are watched.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

// Zero is no limit.
typedef struct {
  size_t max_threads;
  const char *folder; // must outlive the child
  size_t max_files, max_file_bytes;
} ChildLimits;

bool has_too_many_threads(const ChildLimits *limits, pid_t pid);
bool has_too_many_files(const ChildLimits *limits);

// The first child's first child, and so on, as far as there are any.
pid_t first_descendant(pid_t pid, int generations);
