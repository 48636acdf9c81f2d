// A buffer's elements, whatever their type.
#pragma once

#include "common/base/text.h"
#include "common/check/check.h"

static inline size_t buffer_bytes(const Buffer *buffer) {
  return buffer->count * element_bytes(buffer->type);
}

static inline bool starts_poisoned(const Buffer *buffer) {
  return buffer->role == OUTPUT || buffer->role == WORKSPACE;
}

static inline bool is_output(const Buffer *buffer) {
  return buffer->role == OUTPUT || buffer->role == IN_OUT;
}

// A double holds every value of every type exactly.
static inline double element_at(ElementType type, const void *elements, size_t index) {
  switch (type) {
  case FLOAT32: return ((const float *)elements)[index];
  case FLOAT64: return ((const double *)elements)[index];
  case INT32: return ((const int32_t *)elements)[index];
  case UINT32: return ((const uint32_t *)elements)[index];
  case UINT8: return ((const uint8_t *)elements)[index];
  }
  return 0;
}

static inline void set_element(ElementType type, void *elements, size_t index, double value) {
  switch (type) {
  case FLOAT32: ((float *)elements)[index] = (float)value; break;
  case FLOAT64: ((double *)elements)[index] = value; break;
  case INT32: ((int32_t *)elements)[index] = (int32_t)value; break;
  case UINT32: ((uint32_t *)elements)[index] = (uint32_t)value; break;
  case UINT8: ((uint8_t *)elements)[index] = (uint8_t)value; break;
  }
}

// Poison is a NaN as a float, and far from any likely answer as anything else.
void fill_with_poison(void *bytes, size_t count);

// Appends a check's own words. Where it has printed poison as an integer, they say what that is.
void append_naming_poison(Text *text, const char *words);

// Whether the call left this element's bits as they were.
bool is_untouched(const Buffer *buffer, size_t index);

// "y[12]", or "c[3][4]" for a matrix.
void append_element_name(Text *text, const Buffer *buffer, size_t index);
void append_element_value(Text *text, ElementType type, double value);

// Both use all cores for large sizes. The second returns `count` if the bytes are all equal.
void copy_bytes(void *to, const void *from, size_t count);
size_t first_difference(const void *a, const void *b, size_t count);

// Below this many elements or bytes, starting threads costs more than it saves.
enum { PARALLEL_THRESHOLD = 1 << 20 };
