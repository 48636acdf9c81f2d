// libFuzzer's entry points: `make fuzz` feeds them fat binaries and PTX to parse, decode and run.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/emulator/exec/tests/rig.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

typedef struct {
  size_t start, end;
} Span;

static bool is_in_word(uint8_t c) { return isalnum(c) || c == '%' || c == '_'; }
static bool is_in_statement(uint8_t c) { return c != ';'; }

static Span random_span(const uint8_t *bytes, size_t length, bool (*is_inside)(uint8_t),
                        unsigned *seed) {
  size_t middle = (size_t)rand_r(seed) % length;
  Span span = {middle, middle};
  while (span.start && is_inside(bytes[span.start - 1])) span.start--;
  while (span.end < length && is_inside(bytes[span.end])) span.end++;
  return span;
}

// Changing bytes seldom gets past the parser, so most often one word or statement replaces another.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed) {
  int choice = rand_r(&seed) % 4;
  if (!length || !choice) return LLVMFuzzerMutate(bytes, length, room);
  Span from = random_span(bytes, length, choice == 1 ? is_in_statement : is_in_word, &seed);
  Span to = random_span(bytes, length, choice == 1 ? is_in_statement : is_in_word, &seed);
  Text changed = {0};
  text_append_bytes(&changed, bytes, to.start);
  text_append_bytes(&changed, bytes + from.start, from.end - from.start);
  text_append_bytes(&changed, bytes + to.end, length - to.end);
  if (changed.length <= room) memcpy(bytes, text_string(&changed), length = changed.length);
  text_free(&changed);
  return length;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  rig_try_anything((const char *)bytes, length);
  return 0;
}
