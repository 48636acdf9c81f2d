// The phrases that findings about kernels are made of.
#pragma once

#include "common/emulator/observers/watch.h"

// "thread 5", or "thread (5, 1)" in a block of two dimensions.
void say_thread(Text *text, const Watch *watch, uint32_t thread);
void say_block(Text *text, const Watch *watch, uint64_t block);
// "thread 5 of block 2".
void say_thread_of_block(Text *text, const Watch *watch, uint32_t thread, uint64_t block);

// "reads", "writes" or "atomically updates".
const char *access_verb(const Site *site);

// An array, as far as it is known.
typedef struct {
  Text name;        // "tile", or empty
  Text description; // if it has no name: "the buffer in argument 2"
  const char *type; // singular, or NULL
  uint64_t size, element_bytes;
  uint32_t allocated_at;
} Object;

// Elements are as large as those of `site`, unless the buffer was named with a type.
Object object_of_buffer(const Watch *watch, const Buffer *buffer, const Site *site);
Object object_of_variable(const Variable *variable, Space space, uint64_t size, const Site *site);
// What `request` touches. `offset` is changed from the request's terms to the object's.
Object object_of_request(const Watch *watch, const Buffer *buffer, const Variable *variable,
                         const Site *site, int64_t *offset);

// "tile", or the description.
const char *object_title(const Object *object);
// "tile[3]", or "element 3 of the buffer in argument 2".
void say_element(Text *text, const Object *object, int64_t offset);
// "1000 floats", or "1000 elements of 4 bytes".
void say_size(Text *text, const Object *object);

// Says where the object was allocated, if that is known, and frees it.
void object_finish(Object *object, Finding *finding);
