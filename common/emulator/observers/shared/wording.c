#include "common/emulator/observers/shared/wording.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/emulator/observers/names.h"

static void say_coordinates(Text *text, Dim3 shape, uint64_t index) {
  Dim3 at = dim3_at(shape, index);
  if (shape.z > 1)
    text_append(text, "(%u, %u, %u)", at.x, at.y, at.z);
  else if (shape.y > 1)
    text_append(text, "(%u, %u)", at.x, at.y);
  else
    text_append(text, "%u", at.x);
}

void say_thread(Text *text, const Watch *watch, uint32_t thread) {
  text_append(text, "thread ");
  say_coordinates(text, watch->launch->block, thread);
}

void say_block(Text *text, const Watch *watch, uint64_t block) {
  text_append(text, "block ");
  say_coordinates(text, watch->launch->grid, block);
}

void say_thread_of_block(Text *text, const Watch *watch, uint32_t thread, uint64_t block) {
  say_thread(text, watch, thread);
  text_append(text, " of ");
  say_block(text, watch, block);
}

const char *access_verb(const Site *site) {
  if (site->kind == SITE_ATOMIC) return "atomically updates";
  return site->kind == SITE_STORE ? "writes" : "reads";
}

// Counts from 1; 0 if no argument of the launch points into the buffer.
static size_t argument_holding(const Launch *launch, const Buffer *buffer) {
  for (size_t i = 0; i < launch->kernel->parameter_count; i++) {
    const Variable *parameter = &launch->kernel->parameters[i];
    uint64_t pointer;
    if (parameter->size != sizeof pointer) continue;
    memcpy(&pointer, (const char *)launch->parameters + parameter->offset, sizeof pointer);
    if (pointer - buffer->base <= buffer->size) return i + 1;
  }
  return 0;
}

static Object object_sized(uint64_t size, const Site *site) {
  return (Object){.size = size, .element_bytes = site->element_bytes ? site->element_bytes : 1};
}

Object object_of_buffer(const Watch *watch, const Buffer *buffer, const Site *site) {
  Object object = object_sized(buffer->size, site);
  object.allocated_at = buffer->allocated_at;
  if (buffer->element_bytes) {
    object.element_bytes = buffer->element_bytes;
    object.type = buffer->element_type;
  }
  size_t argument = argument_holding(watch->launch, buffer);
  if (buffer->name)
    text_append(&object.name, "%s", buffer->name);
  else if (argument)
    text_append(&object.description, "the buffer in argument %zu", argument);
  else
    text_append(&object.description, "a buffer");
  return object;
}

Object object_of_variable(const Variable *variable, Space space, uint64_t size, const Site *site) {
  Object object = object_sized(size, site);
  if (space == SPACE_SHARED && variable) {
    char *name = name_of_variable(variable->name);
    text_append(&object.name, "%s", name);
    free(name);
  }
  text_append(&object.description, "%s",
              space == SPACE_SHARED      ? "shared memory"
              : space == SPACE_PARAMETER ? "a kernel argument"
                                         : "a local array");
  return object;
}

Object object_of_request(const Watch *watch, const Buffer *buffer, const Variable *variable,
                         const Site *site, int64_t *offset) {
  if (buffer) return object_of_buffer(watch, buffer, site);
  *offset -= variable->offset;
  uint64_t size = variable->is_dynamic ? watch->launch->dynamic_shared_bytes : variable->size;
  return object_of_variable(variable, SPACE_SHARED, size, site);
}

const char *object_title(const Object *object) {
  return text_string(object->name.length ? &object->name : &object->description);
}

void say_element(Text *text, const Object *object, int64_t offset) {
  int64_t width = (int64_t)object->element_bytes;
  int64_t index = offset / width - (offset % width < 0);
  if (index == 0 && object->size == object->element_bytes)
    text_append(text, "%s", object_title(object));
  else if (object->name.length)
    text_append(text, "%s[%" PRId64 "]", object_title(object), index);
  else
    text_append(text, "element %" PRId64 " of %s", index, object_title(object));
}

void say_size(Text *text, const Object *object) {
  uint64_t count = object->size / object->element_bytes;
  const char *plural = count == 1 ? "" : "s";
  if (object->size % object->element_bytes || (object->element_bytes == 1 && !object->type))
    text_append(text, "%" PRIu64 " byte%s", object->size, object->size == 1 ? "" : "s");
  else if (object->type)
    text_append(text, "%" PRIu64 " %s%s", count, object->type, plural);
  else
    text_append(text, "%" PRIu64 " element%s of %" PRIu64 " bytes", count, plural,
                object->element_bytes);
}

void object_finish(Object *object, Finding *finding) {
  if (object->allocated_at)
    finding_add_note(finding, place_on_host(object->allocated_at), "%s was allocated here",
                     object->name.length ? object_title(object) : "the buffer");
  text_free(&object->name);
  text_free(&object->description);
}
