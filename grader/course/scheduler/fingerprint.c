#include "grader/course/scheduler/fingerprint.h"

#include <ini.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/intake/names.h"
#include "grader/os/files.h"
#include "grader/os/user_text.h"

static void hash_folder(Hasher *hasher, const char *folder, const StringList *left_out) {
  StringList paths = {0};
  list_tree(folder, &paths);
  for (size_t i = 0; i < paths.count; i++) {
    const char *name = path_below(paths.items[i], folder);
    if (name[0] == '.' || ends_with(name, ".md") || ends_with(name, "~") ||
        list_contains(left_out, name))
      continue;
    hash_string(hasher, name);
    hash_file(hasher, paths.items[i]);
  }
  list_free(&paths);
}

static int hash_setting(void *hasher, const char *section, const char *name, const char *value) {
  if (is_one_of(section, "points hints") || is_one_of(name, "title advice")) return true;
  hash_string(hasher, section);
  hash_string(hasher, name);
  hash_string(hasher, value);
  return true;
}

Hash lab_version(const Paths *paths, const Lab *lab) {
  Hasher hasher = hash_begin();
  StringList left_out = {0};
  list_add_all(&left_out, &lab->files);
  list_add(&left_out, "lab.ini");
  hash_folder(&hasher, lab->folder, &left_out);
  list_free(&left_out);
  hash_folder(&hasher, lab->hidden_folder, &(StringList){0});

  char *settings = path_join(lab->folder, "lab.ini");
  Text text = {0}, ignored = {0};
  read_user_text(settings, SIZE_MAX, &text, &ignored);
  ini_parse_string(text_string(&text), hash_setting, &hasher);
  text_free(&ignored);
  text_free(&text);
  free(settings);

  const char *shared[] = {"common/check", "common/include", "common/harness"};
  for (size_t i = 0; i < COUNT_OF(shared); i++) {
    char *folder = path_join(paths->kit, shared[i]);
    hash_folder(&hasher, folder, &(StringList){0});
    free(folder);
  }
  return hash_end(&hasher);
}

Hash lab_fingerprint(const Paths *paths, const Lab *lab, uint64_t seed, BackendChoice backend) {
  Text settings = {0};
  text_append(&settings, "%s %s %" PRIu64 " %d", lab->name, lab_version(paths, lab).hex, seed,
              lab->is_cuda ? (int)backend : 0);
  // A result can be rescaled to other points, but not to a part that it lacks.
  for (Part part = 0; part < PART_COUNT; part++)
    text_append(&settings, " %d", lab->points[part] > 0);
  Hasher hasher = hash_begin();
  hash_string(&hasher, text_string(&settings));
  text_free(&settings);
  return hash_end(&hasher);
}
