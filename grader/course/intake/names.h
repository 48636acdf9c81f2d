// People's names and ids, made comparable. The caller frees each result.
#pragma once

#include <locale.h>

#include "grader/os/string_list.h"

// The words of `text` in lower case, without accents or punctuation: "Zoë O'Neil" has "zoe", "o"
// and "neil". Letters with no Latin form, such as Chinese ones, stay.
StringList name_words(const char *text);

// Those words joined, from word `first` round to the one before it.
char *name_joined(const StringList *words, size_t first);
char *name_folded(const char *text);

// The words in alphabetical order, with spaces between: the same for "Roe, Jane" and "Jane Roe".
char *name_sorted(const char *text);

// Whether `text`, folded, is one of the space-separated `folded_words`.
bool is_one_of(const char *text, const char *folded_words);

// Whether two spellings can be one person's: "Jane Q. Roe", "Roe, Jane" and "roejane". This is
// enough to confirm an id, and too little to find anyone by. An empty name agrees with any.
bool names_agree(const char *one, const char *other);

// An id or login in lower case, without what spreadsheets and Brightspace add or drop: "00417.0"
// and "#417" are "417".
char *id_folded(const char *text);

bool is_all_digits(const char *text);

// Without the white space around it, no-break spaces included.
char *trimmed_copy(const char *text);

// As UTF-8 that is safe to print, whatever encoding it came in.
char *clean_name(const char *bytes);

// Makes this thread's C library speak UTF-8. Pass the result to uselocale afterwards.
locale_t use_utf8_locale(void);
