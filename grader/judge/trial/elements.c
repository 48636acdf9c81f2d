#include "grader/judge/trial/elements.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 1 << 18 };

static const uint32_t POISON = 0xffa5c3e7;

void append_naming_poison(Text *text, const char *words) {
  while (*words) {
    char *end = NULL;
    bool is_number = isdigit((unsigned char)words[*words == '-']);
    long long number = is_number ? strtoll(words, &end, 10) : 0;
    size_t length = is_number ? (size_t)(end - words) : 1;
    if (number == POISON || number == (int32_t)POISON)
      text_append(text, "a value that was never written");
    else
      text_append_bytes(text, words, length);
    words += length;
  }
}

void fill_with_poison(void *bytes, size_t count) {
  const uint32_t poison = POISON;
  size_t whole = count - count % sizeof poison;
#pragma omp parallel for if (count > PARALLEL_THRESHOLD)
  for (size_t i = 0; i < whole; i += sizeof poison)
    memcpy((char *)bytes + i, &poison, sizeof poison);
  memcpy((char *)bytes + whole, &poison, count - whole);
}

void poison_buffer(const Buffer *buffer) {
  fill_with_poison(buffer->before, buffer_bytes(buffer));
  // Only the upper half of the poison is a NaN as a 16-bit float.
  for (size_t member = 0; member < values_per_element(buffer); member++) {
    if (value_type(buffer, member) != FLOAT16 && value_type(buffer, member) != BFLOAT16) continue;
    for (size_t i = member; i < value_count(buffer); i += values_per_element(buffer))
      set_integer(buffer, buffer->before, i, POISON >> 16);
  }
}

bool is_untouched(const Buffer *buffer, size_t index) {
  size_t bytes = element_bytes(value_type(buffer, index)), offset = value_offset(buffer, index);
  return memcmp((const char *)buffer->before + offset, (const char *)buffer->after + offset,
                bytes) == 0;
}

void append_element_name(Text *text, const Buffer *buffer, size_t index) {
  if (buffer->columns > 0)
    text_append(text, "%s[%zu][%zu]", buffer->name, index / buffer->columns,
                index % buffer->columns);
  else
    text_append(text, "%s[%zu]", buffer->name, index);
}

void append_value_name(Text *text, const Buffer *buffer, size_t index) {
  append_element_name(text, buffer, index / values_per_element(buffer));
  if (buffer->layout)
    text_append(text, ".%s", buffer->layout->members[index % buffer->member_count].name);
}

void append_element_value(Text *text, ElementType type, double value) {
  if (isnan(value))
    text_append(text, "NaN");
  else // with enough digits to tell any two values of the type apart
    text_append(text, "%.*g",
                type == FLOAT32                       ? 9
                : type == FLOAT16 || type == BFLOAT16 ? 5
                                                      : 17,
                value);
}

static size_t piece_at(size_t start, size_t count) {
  return count - start < PIECE_BYTES ? count - start : PIECE_BYTES;
}

void copy_bytes(void *to, const void *from, size_t count) {
#pragma omp parallel for if (count > PARALLEL_THRESHOLD)
  for (size_t start = 0; start < count; start += PIECE_BYTES)
    memcpy((char *)to + start, (const char *)from + start, piece_at(start, count));
}

size_t first_difference(const void *a, const void *b, size_t count) {
  const char *left = a, *right = b;
  size_t first = count;
#pragma omp parallel for reduction(min : first) if (count > PARALLEL_THRESHOLD)
  for (size_t start = 0; start < count; start += PIECE_BYTES)
    if (start < first && memcmp(left + start, right + start, piece_at(start, count)) != 0)
      first = start;
  while (first < count && left[first] == right[first]) first++;
  return first;
}
