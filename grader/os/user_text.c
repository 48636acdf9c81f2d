#include "grader/os/user_text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/ucsdet.h>

#include "common/base/io.h"
#include "common/base/memory.h"

// ICU's confidence. It has the least in UTF-16 for any bytes at all, and all but the most in
// Latin-1 for any text with English in it.
enum { LEAST_CONFIDENCE = 10, MOST_CONFIDENCE = 100 };

static const char *encoding_of_names;

// Returns the bytes as UTF-8 for the caller to free, or NULL if they are not text in `encoding`.
static char *convert(const char *bytes, size_t count, const char *encoding) {
  // ICU means Windows's forms of these two. iconv's lack characters, the backslash among them.
  if (strcmp(encoding, "Shift_JIS") == 0) encoding = "CP932";
  if (strcmp(encoding, "EUC-KR") == 0) encoding = "CP949";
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

// In GBK, Big5 and Shift_JIS a character can end in the byte of a backslash. Read as two, it would
// change a program, by joining the next line to a comment or leaving a string open.
static bool has_stray_backslash(const char *code) {
  for (const char *at = code + (*code != '\0'); (at = strchr(at, '\\')); at++)
    if (!isascii(at[-1]) && strchr("\r\n\"", at[1])) return true;
  return false;
}

typedef struct {
  char *text; // NULL if it is no text
  bool is_unicode, is_sure;
} Decoding;

static Decoding best_decoding(const char *bytes, size_t count) {
  Decoding best = {convert(bytes, count, "UTF-8"), true, true};
  if (best.text) return best;
  UErrorCode status = U_ZERO_ERROR;
  UCharsetDetector *detector = ucsdet_open(&status);
  ucsdet_setText(detector, bytes, (int32_t)count, &status);
  int32_t match_count = 0;
  const UCharsetMatch **matches = ucsdet_detectAll(detector, &match_count, &status);
  for (int32_t i = 0; i < match_count && !best.text; i++) {
    const char *encoding = ucsdet_getName(matches[i], &status);
    int32_t confidence = ucsdet_getConfidence(matches[i], &status);
    bool is_utf = starts_with(encoding, "UTF-");
    char *text = convert(bytes, count, encoding);
    if (text && (is_utf ? confidence > LEAST_CONFIDENCE : !has_stray_backslash(text)))
      best = (Decoding){text, is_utf, is_utf || confidence == MOST_CONFIDENCE};
    else
      free(text);
  }
  ucsdet_close(detector);
  return best.text ? best : (Decoding){convert(bytes, count, "ISO-8859-1"), false, false};
}

static Decoding decoding_of_names(const char *bytes, size_t count) {
  Decoding decoding = best_decoding(bytes, count);
  if (!encoding_of_names || decoding.is_unicode) return decoding;
  free(decoding.text);
  return (Decoding){convert(bytes, count, encoding_of_names), false, true};
}

// Frees the decoding. Returns whether it had any text.
static bool append_lines(Text *text, Decoding decoding) {
  const char byte_order_mark[] = "\xef\xbb\xbf", dos_end_of_file[] = "\x1a";
  if (!decoding.text) return false;
  if (ends_with(decoding.text, dos_end_of_file)) decoding.text[strlen(decoding.text) - 1] = '\0';
  const char *at = decoding.text;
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
  free(decoding.text);
  return true;
}

bool decode_user_text(const char *bytes, size_t count, Text *text) {
  return append_lines(text, best_decoding(bytes, count));
}

bool is_unicode(const char *bytes, size_t count) {
  Decoding decoding = best_decoding(bytes, count);
  free(decoding.text);
  return decoding.is_unicode;
}

bool decode_user_name(const char *bytes, Text *text) {
  return append_lines(text, decoding_of_names(bytes, strlen(bytes)));
}

bool set_encoding_of_names(const char *encoding) {
  char *nothing = convert("", 0, encoding);
  encoding_of_names = nothing ? encoding : NULL;
  free(nothing);
  return encoding_of_names != NULL;
}

static bool read_bytes(const char *path, size_t max_bytes, Text *raw, Text *error) {
  if (read_file(path, max_bytes, raw)) return true;
  if (errno == EFBIG)
    text_append(error, "it is larger than the limit of %zu KiB", max_bytes >> 10);
  else
    text_append(error, "%s", errno == EINVAL ? "it is not an ordinary file" : strerror(errno));
  return false;
}

bool read_user_text(const char *path, size_t max_bytes, Text *text, Text *error) {
  Text raw = {0};
  bool done = read_bytes(path, max_bytes, &raw, error);
  if (done && !(done = decode_user_text(text_string(&raw), raw.length, text)))
    text_append(error, "it is not a text file");
  text_free(&raw);
  return done;
}

bool read_user_names(const char *path, size_t max_bytes, Text *text, Text *error) {
  Text raw = {0};
  bool done = read_bytes(path, max_bytes, &raw, error);
  Decoding decoding = done ? decoding_of_names(text_string(&raw), raw.length) : (Decoding){0};
  if (done && !decoding.text)
    text_append(error, "it is not a text file%s", encoding_of_names ? " in that encoding" : "");
  else if (done && !decoding.is_sure)
    text_append(error, "its encoding cannot be told. Save it as UTF-8, or name the encoding with "
                       "--encoding, such as CP1252, CP1250, CP1251, GBK, BIG5, CP932 or CP949");
  done = append_lines(text, decoding) && decoding.is_sure;
  text_free(&raw);
  return done;
}
