// A list that owns its strings and ends in NULL, so that it can serve as a program's arguments.
#pragma once

#include "common/base/text.h"

// Start from `StringList list = {0}`.
typedef struct {
  char **items;
  size_t count;
} StringList;

void list_add(StringList *list, const char *string);
void list_add_format(StringList *list, const char *format, ...) PRINTF_LIKE(2);
void list_add_new(StringList *list, const char *string); // unless the list has it
void list_add_all(StringList *list, const StringList *more);

// Adds each word of `words`, split at white space and commas.
void list_add_words(StringList *list, const char *words);

bool list_contains(const StringList *list, const char *string);
void list_sort(StringList *list);
bool sorted_list_contains(const StringList *list, const char *string);
void list_free(StringList *list);
