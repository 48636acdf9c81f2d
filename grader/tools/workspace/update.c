#include "grader/tools/workspace/update.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/io.h"
#include "common/diag/json_values.h"
#include "grader/os/files.h"
#include "grader/os/hash.h"
#include "grader/result/result.h"

// An object with the hash of each file as it was last given, by its path in the workspace.
static const char RECORD_NAME[] = "labs/.given.json";

static Hash hash_of_file(const char *path) {
  Hasher hasher = hash_begin();
  hash_file(&hasher, path);
  return hash_end(&hasher);
}

static json_t *load_record(const char *workspace) {
  char *path = path_join(workspace, RECORD_NAME);
  json_t *record = json_load_file(path, 0, NULL);
  free(path);
  if (json_is_object(record)) return record;
  json_decref(record);
  return json_object();
}

// Frees the record.
static bool save_record(const char *workspace, json_t *record, Text *error) {
  char *path = path_join(workspace, RECORD_NAME), *text = json_to_text(record, true);
  if (!replace_file(path, text, strlen(text)) && error->length == 0)
    text_append(error, "cannot write %s: %s", path, strerror(errno));
  free(text);
  free(path);
  json_decref(record);
  return error->length == 0;
}

bool record_given_files(const char *workspace, const char *kit, const StringList *files,
                        Text *error) {
  json_t *record = load_record(workspace);
  for (size_t i = 0; i < files->count; i++) {
    const char *name = path_in_kit(kit, files->items[i]);
    char *copy = path_join(workspace, name);
    Hash given = hash_of_file(files->items[i]);
    if (strcmp(hash_of_file(copy).hex, given.hex) == 0)
      json_object_set_new(record, name, json_string(given.hex));
    free(copy);
  }
  return save_record(workspace, record, error);
}

static bool is_handed_in(const Catalog *catalog, const char *original) {
  for (size_t i = 0; i < catalog->count; i++) {
    const char *in_lab = path_below(original, catalog->labs[i].folder);
    if (in_lab && list_contains(&catalog->labs[i].files, in_lab)) return true;
  }
  return false;
}

static bool replace_with_copy(const char *path, const char *original) {
  Text contents = {0};
  bool is_replaced = read_file(original, SIZE_MAX, &contents) &&
                     replace_file(path, text_string(&contents), contents.length);
  text_free(&contents);
  return is_replaced;
}

// `last_given` is empty if there is no record of the file.
static bool update_file(const char *copy, const char *original, const char *last_given,
                        bool is_for_work, Text *report) {
  if (strcmp(hash_of_file(copy).hex, last_given) == 0) {
    text_append(report, "Updated %s.\n", copy);
    return replace_with_copy(copy, original);
  }
  // With no record, a handout that differs is most likely an old one, but it may have notes in it.
  bool is_kept = is_for_work || *last_given;
  char *spare = free_path_beside(copy, is_kept ? "new" : "bak");
  bool is_done = is_kept ? copy_to_new_file(original, spare)
                         : copy_to_new_file(copy, spare) && replace_with_copy(copy, original);
  text_append(report,
              is_kept ? "Left %s as you have changed it. The kit's new version is %s.\n"
                      : "Updated %s. The old one is kept as %s.\n",
              copy, spare);
  free(spare);
  return is_done;
}

bool update_given_files(const char *workspace, const char *kit, const Catalog *catalog,
                        const StringList *files, Text *report, Text *error) {
  json_t *record = load_record(workspace);
  for (size_t i = 0; i < files->count && error->length == 0; i++) {
    const char *original = files->items[i], *name = path_in_kit(kit, original);
    const char *last_given = text_at(record, name);
    char *copy = path_join(workspace, name);
    Hash given = hash_of_file(original);
    bool is_for_work = is_handed_in(catalog, original);
    // With no record, nothing says that a starter has changed.
    bool is_news = *last_given ? strcmp(last_given, given.hex) != 0 : !is_for_work;
    if (is_news && is_file(copy) && strcmp(hash_of_file(copy).hex, given.hex) != 0 &&
        !update_file(copy, original, last_given, is_for_work, report))
      text_append(error, "cannot update %s: %s", copy, strerror(errno));
    else
      json_object_set_new(record, name, json_string(given.hex));
    free(copy);
  }
  return save_record(workspace, record, error);
}
