#include "grader/os/string_list.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

static void add_owned(StringList *list, char *string) {
  list->items = reallocate(list->items, list->count + 2, sizeof *list->items);
  list->items[list->count++] = string;
  list->items[list->count] = NULL;
}

void list_add(StringList *list, const char *string) { add_owned(list, copy_string(string)); }

void list_add_format(StringList *list, const char *format, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  text_append_list(&text, format, arguments);
  va_end(arguments);
  add_owned(list, text_release(&text));
}

void list_add_new(StringList *list, const char *string) {
  if (!list_contains(list, string)) list_add(list, string);
}

void list_add_all(StringList *list, const StringList *more) {
  for (size_t i = 0; i < more->count; i++) list_add(list, more->items[i]);
}

void list_add_words(StringList *list, const char *words) {
  const char *separators = " \t\r\n,";
  for (words += strspn(words, separators); *words; words += strspn(words, separators)) {
    size_t length = strcspn(words, separators);
    list_add_format(list, "%.*s", (int)length, words);
    words += length;
  }
}

bool list_contains(const StringList *list, const char *string) {
  for (size_t i = 0; i < list->count; i++)
    if (strcmp(list->items[i], string) == 0) return true;
  return false;
}

static int compare_strings(const void *one, const void *other) {
  return strcmp(*(char *const *)one, *(char *const *)other);
}

void list_sort(StringList *list) {
  if (list->count > 0) qsort(list->items, list->count, sizeof *list->items, compare_strings);
}

bool sorted_list_contains(const StringList *list, const char *string) {
  return list->count > 0 &&
         bsearch(&string, list->items, list->count, sizeof *list->items, compare_strings);
}

void list_free(StringList *list) {
  for (size_t i = 0; i < list->count; i++) free(list->items[i]);
  free(list->items);
  *list = (StringList){0};
}
