#include "grader/course/intake/names.h"

#include <ctype.h>
#include <iconv.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "common/base/clean_text.h"
#include "common/base/memory.h"
#include "grader/os/user_text.h"

static bool is_combining_mark(wchar_t letter) { return letter >= 0x300 && letter < 0x370; }

// Appends the letter's plain Latin form if it has one, and else the letter.
static void append_letter(Text *word, wchar_t letter) {
  enum { MAX_BYTES = 16 };
  if (letter <= SCHAR_MAX) {
    text_append_bytes(word, &(char){(char)letter}, 1);
    return;
  }
  static iconv_t to_ascii;
  if (!to_ascii) to_ascii = iconv_open("ASCII//TRANSLIT", "WCHAR_T");
  char bytes[MAX_BYTES + 1] = {0}, *in = (char *)&letter, *out = bytes;
  size_t in_left = sizeof letter, out_left = MAX_BYTES;
  if (to_ascii != (iconv_t)-1) iconv(to_ascii, &in, &in_left, &out, &out_left);
  if (isalnum((unsigned char)bytes[0])) {
    text_append(word, "%s", bytes);
    return;
  }
  size_t length = wcrtomb(bytes, letter, &(mbstate_t){0});
  if (length <= MAX_BYTES) text_append_bytes(word, bytes, length);
}

StringList name_words(const char *text) {
  locale_t before = use_utf8_locale();
  StringList words = {0};
  Text word = {0};
  for (const char *end = text + strlen(text); text <= end;) {
    wchar_t letter = 0;
    size_t length = mbrtowc(&letter, text, (size_t)(end - text), &(mbstate_t){0});
    text += length >= 1 && length <= (size_t)(end - text) ? length : 1;
    if (is_combining_mark(letter)) continue;
    if (iswalnum((wint_t)letter)) {
      append_letter(&word, (wchar_t)towlower((wint_t)letter));
    } else if (word.length > 0) {
      list_add(&words, word.bytes);
      text_free(&word);
    }
  }
  uselocale(before);
  return words;
}

locale_t use_utf8_locale(void) {
  static locale_t utf8;
  if (!utf8) utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
  return uselocale(utf8);
}

char *name_joined(const StringList *words, size_t first) {
  Text joined = {0};
  for (size_t i = 0; i < words->count; i++)
    text_append(&joined, "%s", words->items[(first + i) % words->count]);
  return text_release(&joined);
}

char *name_folded(const char *text) {
  StringList words = name_words(text);
  char *folded = name_joined(&words, 0);
  list_free(&words);
  return folded;
}

static int alphabetically(const void *left, const void *right) {
  return strcmp(*(char *const *)left, *(char *const *)right);
}

char *name_sorted(const char *text) {
  StringList words = name_words(text);
  if (words.count > 0) qsort(words.items, words.count, sizeof *words.items, alphabetically);
  Text sorted = {0};
  for (size_t i = 0; i < words.count; i++) text_append(&sorted, i ? " %s" : "%s", words.items[i]);
  list_free(&words);
  return text_release(&sorted);
}

bool is_one_of(const char *text, const char *folded_words) {
  char *folded = name_folded(text), *word = format_string(" %s ", folded);
  char *words = format_string(" %s ", folded_words);
  bool is_listed = strstr(words, word) != NULL;
  free(words);
  free(word);
  free(folded);
  return is_listed;
}

static bool is_spelling_of(const StringList *part, const StringList *whole) {
  size_t shared = 0;
  for (size_t i = 0; i < part->count; i++) shared += list_contains(whole, part->items[i]);
  bool is_spelling = shared == part->count && shared != 1;
  char *joined = name_joined(part, 0);
  for (size_t first = 0; first < whole->count && !is_spelling; first++) {
    char *rotated = name_joined(whole, first);
    is_spelling = strcmp(rotated, joined) == 0;
    free(rotated);
  }
  free(joined);
  return is_spelling;
}

bool names_agree(const char *one, const char *other) {
  StringList left = name_words(one), right = name_words(other);
  bool agree = is_spelling_of(&left, &right) || is_spelling_of(&right, &left);
  list_free(&right);
  list_free(&left);
  return agree;
}

bool is_all_digits(const char *text) { return *text && !text[strspn(text, "0123456789")]; }

char *id_folded(const char *text) {
  char *id = trimmed_copy(text + strspn(text, "'#"));
  for (char *at = id; *at; at++) *at = (char)tolower((unsigned char)*at);
  char *tail = id + strspn(id, "0123456789");
  if (tail > id && (*tail == '.' || *tail == ',') && !tail[1 + strspn(tail + 1, "0")]) *tail = '\0';
  size_t zeros = 0;
  while (is_all_digits(id) && id[zeros] == '0' && id[zeros + 1]) zeros++;
  memmove(id, id + zeros, strlen(id + zeros) + 1);
  return id;
}

char *trimmed_copy(const char *text) {
  static const char *const SPACES[] = {" ", "\t", "\n", "\u00a0", "\u200b", "\u3000"};
  char *copy = copy_string(text);
  for (size_t before = 0; before != strlen(copy);) {
    before = strlen(copy);
    for (size_t i = 0; i < COUNT_OF(SPACES); i++) {
      size_t width = strlen(SPACES[i]);
      if (starts_with(copy, SPACES[i])) memmove(copy, copy + width, strlen(copy + width) + 1);
      if (ends_with(copy, SPACES[i])) copy[strlen(copy) - width] = '\0';
    }
  }
  return copy;
}

char *clean_name(const char *bytes) {
  Text decoded = {0}, clean = {0};
  bool is_text = decode_user_name(bytes, &decoded);
  source_append_clean(&clean, is_text ? text_string(&decoded) : bytes);
  text_free(&decoded);
  return text_release(&clean);
}
