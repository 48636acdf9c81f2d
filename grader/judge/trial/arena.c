#include "grader/judge/trial/arena.h"

#include <errno.h>
#include <string.h>

#include "grader/judge/trial/elements.h"

// Poison would not do for a guard: an out-of-bounds `y[i] += x[i]` can leave a NaN as it was.
static void fill_guard(char *guard, size_t buffer_index) {
  for (size_t i = 0; i < GUARD_BYTES; i += sizeof(float)) {
    float value = 1e4f + (float)(random_bits_at(buffer_index, i) % 100000) / 7;
    memcpy(guard + i, &value, sizeof value);
  }
}

bool arena_load(Trial *trial, Request *request) {
  Case *current = &trial->current;
  size_t end = 0;
  for (size_t i = 0; i < current->buffer_count; i++) {
    const Buffer *buffer = &current->buffers[i];
    if (buffer->location == IN_FILE) {
      trial_fail(trial, VERDICT_FAULT, "check.c calls a function, so %s cannot be IN_FILE.",
                 buffer->name);
      return false;
    }
    RequestBuffer *sent = &request->buffers[request->buffer_count++];
    *sent = (RequestBuffer){.offset = end + GUARD_BYTES,
                            .bytes = buffer_bytes(buffer),
                            .element_bytes = buffer_stride(buffer),
                            .type = buffer->type,
                            .is_struct = buffer->layout != NULL,
                            .location = buffer->location,
                            .is_poisoned = starts_poisoned(buffer)};
    snprintf(sent->name, sizeof sent->name, "%s", buffer->name);
    end = sent->offset + (divide_rounding_up(sent->bytes, GUARD_BYTES) + 1) * GUARD_BYTES;
  }
  if (!runner_reserve(&trial->runner, end)) {
    trial_fail(trial, VERDICT_FAULT, "No memory for the case's buffers: %s.", strerror(errno));
    return false;
  }
  request->arena_bytes = trial->runner.arena_bytes;
  for (size_t i = 0; i < current->buffer_count; i++) {
    char *start = trial->runner.arena + request->buffers[i].offset;
    fill_guard(start - GUARD_BYTES, i);
    copy_bytes(start, current->buffers[i].before, request->buffers[i].bytes);
    fill_guard(start + request->buffers[i].bytes, i);
    current->buffers[i].after = start;
  }
  return true;
}

static void inspect_guards(Trial *trial, const Buffer *buffer, size_t buffer_index) {
  char intact[GUARD_BYTES];
  fill_guard(intact, buffer_index);
  const char *start = buffer->after;
  size_t width = buffer_stride(buffer);
  size_t before = first_difference(start - GUARD_BYTES, intact, GUARD_BYTES);
  size_t past = first_difference(start + buffer_bytes(buffer), intact, GUARD_BYTES);
  if (past < GUARD_BYTES)
    trial_fail(trial, VERDICT_UNSAFE, "%s[%zu] was written, but %s has only %zu elements.",
               buffer->name, buffer->count + past / width, buffer->name, buffer->count);
  else if (before < GUARD_BYTES)
    trial_fail(trial, VERDICT_UNSAFE, "%s[-%zu] was written, before the start of %s.", buffer->name,
               divide_rounding_up(GUARD_BYTES - before, width), buffer->name);
}

static void inspect_input(Trial *trial, const Buffer *buffer) {
  size_t changed = first_difference(buffer->before, buffer->after, buffer_bytes(buffer));
  if (changed == buffer_bytes(buffer)) return;
  Text name = {0};
  append_element_name(&name, buffer, changed / buffer_stride(buffer));
  case_fail(trial, "%s is an input and must stay as it was, but %s was changed.", buffer->name,
            text_string(&name));
  text_free(&name);
}

void arena_inspect(Trial *trial, const Request *request) {
  for (size_t i = 0; i < request->buffer_count; i++) {
    const Buffer *buffer = &trial->current.buffers[i];
    inspect_guards(trial, buffer, i);
    if (buffer->role == INPUT) inspect_input(trial, buffer);
  }
}
