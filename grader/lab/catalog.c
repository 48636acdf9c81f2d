#include "grader/lab/catalog.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/base/memory.h"
#include "grader/lab/lab_ini.h"
#include "grader/os/files.h"
#include "grader/os/suggestion.h"

static const char DIGITS[] = "0123456789";

bool lab_answers_to(const char *lab_name, const char *query) {
  char *trimmed = copy_string(query);
  if (ends_with(trimmed, "/")) trimmed[strlen(trimmed) - 1] = '\0';
  const char *asked = path_name(trimmed), *words = lab_name + strspn(lab_name, DIGITS) + 1;
  size_t digits = strspn(asked, DIGITS);
  bool has_number = digits > 0 && strtol(asked, NULL, 10) == strtol(lab_name, NULL, 10);
  bool answers = strcasecmp(asked, words) == 0 || (has_number && !asked[digits]) ||
                 (has_number && asked[digits] == '-' && strcasecmp(asked + digits + 1, words) == 0);
  free(trimmed);
  return answers;
}

bool is_lab_folder_name(const char *name) {
  size_t digits = strspn(name, DIGITS);
  return digits > 0 && name[digits] == '-';
}

StringList lab_folders_in(const char *labs) {
  StringList entries = {0}, folders = {0};
  list_folder(labs, "", &entries);
  for (size_t i = 0; i < entries.count; i++)
    if (is_lab_folder_name(path_name(entries.items[i])) && is_folder(entries.items[i]))
      list_add(&folders, entries.items[i]);
  list_free(&entries);
  return folders;
}

static bool is_asked_for(const char *folder, char *const *names, size_t name_count) {
  for (size_t i = 0; i < name_count; i++)
    if (lab_answers_to(path_name(folder), names[i])) return true;
  return name_count == 0;
}

static bool names_a_lab(const StringList *folders, const char *name, Text *error) {
  for (size_t i = 0; i < folders->count; i++)
    if (lab_answers_to(path_name(folders->items[i]), name)) return true;
  StringList words = {0};
  for (size_t i = 0; i < folders->count; i++)
    list_add(&words, strchr(path_name(folders->items[i]), '-') + 1);
  const char *nearest = nearest_word(name + strspn(name, "0123456789-"), &words);
  if (nearest)
    text_append(error, "there is no lab \"%s\"; did you mean %s?", name, nearest);
  else
    text_append(error, "there is no lab \"%s\"; `gpulab list` shows them", name);
  list_free(&words);
  return false;
}

CatalogStatus catalog_load(Catalog *catalog, const char *kit, char *const *names, size_t name_count,
                           Text *error) {
  *catalog = (Catalog){0};
  char *labs = path_join(kit, "labs");
  StringList folders = lab_folders_in(labs);
  free(labs);
  CatalogStatus status = CATALOG_LOADED;
  if (folders.count == 0) {
    text_append(error, "%s/labs holds no lab", kit);
    status = CATALOG_BROKEN;
  }
  for (size_t i = 0; i < name_count && status == CATALOG_LOADED; i++)
    if (!names_a_lab(&folders, names[i], error)) status = CATALOG_NO_SUCH_LAB;
  for (size_t i = 0; i < folders.count && status == CATALOG_LOADED; i++)
    if (is_asked_for(folders.items[i], names, name_count) &&
        !lab_load(APPEND(catalog->labs, catalog->count), folders.items[i], error))
      status = CATALOG_BROKEN;
  list_free(&folders);
  return status;
}

void catalog_free(Catalog *catalog) {
  for (size_t i = 0; i < catalog->count; i++) lab_free(&catalog->labs[i]);
  free(catalog->labs);
  *catalog = (Catalog){0};
}
