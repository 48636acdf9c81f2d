#include "common/emulator/observers/shared/wording.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/emulator/ptx/demangle.h"

static void say_coordinates(Text *text, Dim3 shape, uint64_t index) {
  Dim3 at = dim3_at(shape, index);
  if (shape.z > 1)
    text_append(text, "(%u, %u, %u)", at.x, at.y, at.z);
  else if (shape.y > 1)
    text_append(text, "(%u, %u)", at.x, at.y);
  else
    text_append(text, "%u", at.x);
}

void say_thread(Text *text, const Launch *launch, uint32_t thread) {
  text_append(text, "thread ");
  say_coordinates(text, launch->block, thread);
}

void say_block(Text *text, const Launch *launch, uint64_t block) {
  text_append(text, "block ");
  say_coordinates(text, launch->grid, block);
}

void say_thread_of_block(Text *text, const Launch *launch, uint32_t thread, uint64_t block) {
  say_thread(text, launch, thread);
  text_append(text, " of ");
  say_block(text, launch, block);
}

const char *access_verb(const Site *site) {
  if (site->kind == SITE_ATOMIC) return "atomically updates";
  return site->kind == SITE_STORE ? "writes" : "reads";
}

static uint64_t pointer_in(const Launch *launch, const Variable *parameter) {
  uint64_t pointer;
  memcpy(&pointer, (const char *)launch->parameters + parameter->offset, sizeof pointer);
  return pointer;
}

// Counts from 1; 0 if no argument of the launch points into the buffer.
static size_t argument_holding(const Launch *launch, const Allocation *allocation) {
  for (size_t i = 0; i < launch->kernel->parameter_count; i++) {
    const Variable *parameter = &launch->kernel->parameters[i];
    if (parameter->size == sizeof(uint64_t) &&
        pointer_in(launch, parameter) - allocation->address <= allocation->size)
      return i + 1;
  }
  return 0;
}

static NamedArray array_sized(uint64_t size, const Site *site) {
  uint32_t element_bytes = site->element_bytes ? site->element_bytes : 1;
  return (NamedArray){.size = size,
                      .element_bytes = element_bytes,
                      .element = {.access_bytes = element_bytes, .array_bytes = size}};
}

static void set_source_name(NamedArray *array, const char *name, size_t argument) {
  array->element.argument = (uint32_t)argument;
  array->has_source_name =
      snprintf(array->element.name, sizeof array->element.name, "%s", name) < MAX_PHRASE_BYTES;
}

NamedArray array_of_allocation(const LaunchContext *context, const Allocation *allocation,
                               const Site *site) {
  const AllocationHistory *history = history_of(context, allocation);
  NamedArray array = array_sized(allocation->size, site);
  array.allocated_at = history->allocated_at;
  if (history->element_bytes) {
    array.element_bytes = history->element_bytes;
    array.type = history->element_type;
  }
  size_t argument = argument_holding(&context->launch, allocation);
  if (history->name)
    text_append(&array.name, "%s", history->name);
  else if (argument)
    text_append(&array.description, "the buffer in argument %zu", argument);
  else
    text_append(&array.description, "a buffer");
  const Kernel *kernel = context->launch.kernel;
  if (history->name && !history->element_bytes)
    set_source_name(&array, history->name, 0);
  else if (!history->name && argument &&
           pointer_in(&context->launch, &kernel->parameters[argument - 1]) == allocation->address)
    set_source_name(&array, kernel->name, argument);
  return array;
}

NamedArray array_of_variable(const Variable *variable, Space space, uint64_t size,
                             const Site *site) {
  NamedArray array = array_sized(size, site);
  if (space == SPACE_SHARED && variable) {
    char *name = demangle(variable->name, NAME_SHORT);
    text_append(&array.name, "%s", name);
    set_source_name(&array, name, 0);
    free(name);
  }
  if (space == SPACE_LOCAL) set_source_name(&array, "", 0);
  text_append(&array.description, "%s",
              space == SPACE_SHARED      ? "shared memory"
              : space == SPACE_PARAMETER ? "a kernel argument"
                                         : "a local array");
  return array;
}

NamedArray array_of_access(const LaunchContext *context, const Allocation *allocation,
                           const Variable *variable, const Site *site, int64_t *offset) {
  if (allocation) return array_of_allocation(context, allocation, site);
  *offset -= variable->offset;
  uint64_t size = variable->is_dynamic ? context->launch.dynamic_shared_bytes : variable->size;
  return array_of_variable(variable, SPACE_SHARED, size, site);
}

const char *array_title(const NamedArray *array) {
  return text_string(array->name.length ? &array->name : &array->description);
}

void say_element(Text *text, NamedArray *array, int64_t offset) {
  size_t start = text->length;
  int64_t width = (int64_t)array->element_bytes;
  int64_t index = offset / width - (offset % width < 0);
  if (index == 0 && array->size == array->element_bytes)
    text_append(text, "%s", array_title(array));
  else if (array->name.length)
    text_append(text, "%s[%" PRId64 "]", array_title(array), index);
  else
    text_append(text, "element %" PRId64 " of %s", index, array_title(array));
  snprintf(array->element.words, sizeof array->element.words, "%s", text_string(text) + start);
  array->element.offset = offset;
}

static void say_size(Text *text, const NamedArray *array) {
  uint64_t count = array->size / array->element_bytes;
  const char *plural = count == 1 ? "" : "s";
  if (array->size % array->element_bytes || (array->element_bytes == 1 && !array->type))
    text_append(text, "%" PRIu64 " byte%s", array->size, array->size == 1 ? "" : "s");
  else if (array->type)
    text_append(text, "%" PRIu64 " %s%s", count, array->type, plural);
  else
    text_append(text, "%" PRIu64 " element%s of %" PRIu64 " bytes", count, plural,
                array->element_bytes);
}

void say_overrun(Text *text, NamedArray *array, int64_t offset) {
  while (offset >= 0 && (uint64_t)offset + array->element_bytes <= array->size)
    offset += (int64_t)array->element_bytes;
  say_element(text, array, offset);
  size_t start = text->length;
  if (array->name.length)
    text_append(text, ", but %s has ", array_title(array));
  else
    text_append(text, ", which has ");
  say_size(text, array);
  snprintf(array->element.overrun, sizeof array->element.overrun, "%s", text_string(text) + start);
}

void array_finish(NamedArray *array, Finding *finding) {
  if (array->has_source_name) finding->element = array->element;
  if (array->allocated_at)
    finding_add_note(finding, place_on_host(array->allocated_at), "%s was allocated here",
                     array->name.length ? array_title(array) : "the buffer");
  text_free(&array->name);
  text_free(&array->description);
}
