#include "grader/lab/search_path.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/os/files.h"

static StringList listed_folders(void) {
  const char *value = getenv(LABS_VARIABLE);
  StringList folders = {0};
  char *copy = copy_string(value ? value : ""), *rest = copy;
  for (const char *folder; (folder = strsep(&rest, ":"));)
    if (*folder) list_add_new(&folders, folder);
  free(copy);
  return folders;
}

bool search_path_add(const char *folder, Text *error) {
  char *real = is_folder(folder) ? realpath(folder, NULL) : NULL;
  if (!real) {
    text_append(error, "there is no folder %s", folder);
  } else if (strchr(real, ':')) {
    text_append(error, "the path of a folder of labs cannot have a colon, as %s has", real);
  } else {
    const char *before = getenv(LABS_VARIABLE);
    char *value = before && *before ? format_string("%s:%s", before, real) : copy_string(real);
    setenv(LABS_VARIABLE, value, true);
    free(value);
  }
  free(real);
  return error->length == 0;
}

bool search_path_settle(Text *error) {
  StringList folders = listed_folders();
  Text cause = {0};
  unsetenv(LABS_VARIABLE);
  for (size_t i = 0; i < folders.count && cause.length == 0; i++) {
    StringList labs_here = lab_folders_in(folders.items[i]);
    if (labs_here.count > 0 && strcmp(path_name(folders.items[i]), "labs") == 0)
      text_append(&cause, "name the folder above %s, which has labs/ in it", folders.items[i]);
    else
      search_path_add(folders.items[i], &cause);
    list_free(&labs_here);
  }
  if (cause.length > 0) text_append(error, LABS_VARIABLE ": %s", cause.bytes);
  text_free(&cause);
  list_free(&folders);
  return error->length == 0;
}

StringList own_lab_roots(const char *kit) {
  StringList listed = listed_folders(), roots = {0};
  for (size_t i = 0; i < listed.count; i++)
    if (!is_same_file(listed.items[i], kit)) list_add(&roots, listed.items[i]);
  list_free(&listed);
  return roots;
}

static int by_name(const void *left, const void *right) {
  return strverscmp(path_name(*(char *const *)left), path_name(*(char *const *)right));
}

StringList lab_folders(const char *kit) {
  StringList roots = own_lab_roots(kit), folders = {0};
  list_add(&roots, kit);
  for (size_t i = 0; i < roots.count; i++) {
    char *labs = path_join(roots.items[i], "labs");
    StringList found = lab_folders_in(labs);
    list_add_all(&folders, &found);
    list_free(&found);
    free(labs);
  }
  if (folders.count > 0) qsort(folders.items, folders.count, sizeof *folders.items, by_name);
  list_free(&roots);
  return folders;
}

char *root_of_lab(const char *kit, const char *name) {
  StringList roots = own_lab_roots(kit);
  char *root = NULL;
  for (size_t i = 0; i < roots.count && !root; i++) {
    char *folder = format_string("%s/labs/%s", roots.items[i], name);
    if (is_folder(folder)) root = copy_string(roots.items[i]);
    free(folder);
  }
  list_free(&roots);
  return root ? root : copy_string(kit);
}

// One root may lie inside another, and then the inner one counts.
const char *path_in_kit(const char *kit, const char *path) {
  StringList roots = own_lab_roots(kit);
  const char *shortest = path_below(path, kit);
  for (size_t i = 0; i < roots.count; i++) {
    const char *below = path_below(path, roots.items[i]);
    if (below && (!shortest || below > shortest)) shortest = below;
  }
  list_free(&roots);
  return shortest;
}

bool is_lab_folder_name(const char *name) {
  size_t digits = strspn(name, "0123456789");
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
