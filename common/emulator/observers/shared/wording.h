// The phrases that findings about kernels are made of.
#pragma once

#include "common/emulator/observers/shared/context.h"

// "thread 5", or "thread (5, 1)" in a block of two dimensions.
void say_thread(Text *text, const Launch *launch, uint32_t thread);
void say_block(Text *text, const Launch *launch, uint64_t block);
// "thread 5 of block 2".
void say_thread_of_block(Text *text, const Launch *launch, uint32_t thread, uint64_t block);

// "reads", "writes" or "atomically updates".
const char *access_verb(const Site *site);

#define PLAIN_FLAG_REMEDY                                                                          \
  "The compiler may read a plain variable once and keep it. Read and write a flag through a "      \
  "volatile pointer or with atomics, and call __threadfence() before raising it."

// An array, as far as it is known.
typedef struct {
  Text name;        // "tile", or empty
  Text description; // if it has no name: "the buffer in argument 2"
  const char *type; // singular, or NULL
  uint64_t size, element_bytes;
  uint32_t allocated_at;
  bool has_source_name; // so the element is passed on to the finding
  ElementReference element;
} NamedArray;

// Elements are as large as those of `site`, unless the buffer was named with a type.
NamedArray array_of_allocation(const LaunchContext *context, const Allocation *allocation,
                               const Site *site);
NamedArray array_of_variable(const Variable *variable, Space space, uint64_t size,
                             const Site *site);
// The allocation or, if that is NULL, the shared variable. `offset` is changed from an access's
// terms to the array's.
NamedArray array_of_access(const LaunchContext *context, const Allocation *allocation,
                           const Variable *variable, const Site *site, int64_t *offset);

// "tile", or the description.
const char *array_title(const NamedArray *array);
// "tile[3]", or "element 3 of the buffer in argument 2".
void say_element(Text *text, NamedArray *array, int64_t offset);
// "y[1000], but y has 1000 floats", for the first element outside that an access reaches.
void say_overrun(Text *text, NamedArray *array, int64_t offset);

// Says where the array was allocated, if that is known, and frees it.
void array_finish(NamedArray *array, Finding *finding);
