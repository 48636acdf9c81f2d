#include "common/base/clean_text.h"

#include <stdint.h>

// Terminals act on these, and the direction marks make text read other than it is.
static bool is_control(uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// The length of the UTF-8 character at `bytes`, or 0 if there is none.
static size_t decode(const unsigned char *bytes, uint32_t *code) {
  static const uint32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
  *code = bytes[0];
  if (*code < 0x80) return 1;
  size_t length = *code >= 0xf0 ? 4 : *code >= 0xe0 ? 3 : 2;
  if (*code < 0xc0 || *code > 0xf4) return 0;
  *code &= 0x7fu >> length;
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return 0;
    *code = *code << 6 | (bytes[i] & 0x3fu);
  }
  bool is_surrogate = *code >= 0xd800 && *code < 0xe000;
  return *code < SMALLEST[length] || *code > 0x10ffff || is_surrogate ? 0 : length;
}

void source_append_clean(Text *text, const char *string) {
  while (*string) {
    uint32_t code;
    size_t length = decode((const unsigned char *)string, &code);
    if (length && !is_control(code))
      text_append_bytes(text, string, length);
    else
      text_append(text, "%c", code == '\t' ? ' ' : '?');
    string += length ? length : 1;
  }
}
