// The build cache. A result is named by its own content, and an entry, named by a step's key, says
// which result came from which inputs. Both are checked at each use, so what is stale or damaged is
// simply not found, and is made again.
#pragma once

#include "grader/backend/build/inputs.h"

typedef struct {
  BuildInputs inputs;
  char *result; // its path
  Text log;
} CacheEntry;

// Returns false, and leaves `entry` empty, unless the cache has a result that is whole and current.
bool cache_fetch(const char *cache, Hash key, const Toolchain *toolchain, CacheEntry *entry);

// Moves `output` into the cache, as entry->result. It is entered under `key` only if no input has
// changed since the tool `started`. Returns false with the cause in errno.
bool cache_store(const char *cache, Hash key, const Toolchain *toolchain, const char *output,
                 struct timespec started, CacheEntry *entry);

void cache_entry_free(CacheEntry *entry);

// Removes what has not been used for two weeks.
void cache_prune(const Paths *paths);
