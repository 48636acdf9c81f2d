#include "grader/os/user_text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/io.h"
#include "common/base/memory.h"

// Returns the bytes as UTF-8 for the caller to free, or NULL if they are not text in `encoding`.
static char *convert(const char *bytes, size_t count, const char *encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (converter == (iconv_t)-1) return NULL;
  size_t room = 3 * count; // the most that one byte can become
  char *converted = allocate(room + 1, 1), *out = converted, *in = (char *)bytes;
  bool is_text = iconv(converter, &in, &count, &out, &room) != (size_t)-1 &&
                 strlen(converted) == (size_t)(out - converted);
  iconv_close(converter);
  if (is_text) return converted;
  free(converted);
  return NULL;
}

static bool begins(const char *bytes, size_t count, const char *mark, size_t mark_bytes) {
  return count >= mark_bytes && memcmp(bytes, mark, mark_bytes) == 0;
}

// "M\xfcller" is valid GBK too. But accented letters mostly stand alone among plain ones, and the
// bytes of Chinese characters in pairs.
static bool looks_western(const char *bytes, size_t count) {
  size_t alone = 0, paired = 0;
  for (size_t i = 0; i + 1 < count; i++) {
    if (isascii(bytes[i])) continue;
    char next = bytes[++i];
    paired += !isascii(next);
    alone += isascii(next) && isalpha((unsigned char)next);
  }
  return alone > paired;
}

static char *convert_from_any(const char *bytes, size_t count) {
  if (begins(bytes, count, "\xff\xfe\0\0", 4) || begins(bytes, count, "\0\0\xfe\xff", 4))
    return convert(bytes, count, "UTF-32");
  if (begins(bytes, count, "\xff\xfe", 2) || begins(bytes, count, "\xfe\xff", 2))
    return convert(bytes, count, "UTF-16");
  // With no mark, UTF-16 shows in the zero half of an opening ASCII character.
  if (count >= 2 && (bytes[0] == 0) != (bytes[1] == 0))
    return convert(bytes, count, bytes[0] ? "UTF-16LE" : "UTF-16BE");
  char *converted = convert(bytes, count, "UTF-8");
  if (!converted && !looks_western(bytes, count)) converted = convert(bytes, count, "GB18030");
  if (!converted) converted = convert(bytes, count, "WINDOWS-1252");
  return converted ? converted : convert(bytes, count, "ISO-8859-1"); // which accepts every byte
}

bool decode_user_text(const char *bytes, size_t count, Text *text) {
  const char byte_order_mark[] = "\xef\xbb\xbf", dos_end_of_file[] = "\x1a";
  char *converted = convert_from_any(bytes, count);
  if (!converted) return false;
  if (ends_with(converted, dos_end_of_file)) converted[strlen(converted) - 1] = '\0';
  const char *at = converted;
  while (starts_with(at, byte_order_mark)) at += strlen(byte_order_mark);
  while (*at) {
    size_t length = strcspn(at, "\r");
    text_append_bytes(text, at, length);
    at += length;
    if (!*at) break;
    size_t returns = strspn(at, "\r");
    at += returns;
    // Returns before a line feed are part of that line's end; alone, each ends a line.
    for (size_t i = 0; i < returns && *at != '\n'; i++) text_append(text, "\n");
  }
  free(converted);
  return true;
}

bool read_user_text(const char *path, size_t max_bytes, Text *text, Text *error) {
  Text raw = {0};
  bool done = read_file(path, max_bytes, &raw);
  if (!done && errno == EFBIG)
    text_append(error, "it is larger than the limit of %zu KiB", max_bytes >> 10);
  else if (!done)
    text_append(error, "%s", errno == EINVAL ? "it is not an ordinary file" : strerror(errno));
  else if (!(done = decode_user_text(text_string(&raw), raw.length, text)))
    text_append(error, "it is not a text file");
  text_free(&raw);
  return done;
}
