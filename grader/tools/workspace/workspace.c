#include "grader/tools/workspace/workspace.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/tools/workspace/editor.h"
#include "grader/tools/workspace/starter.h"

static bool holds_labs(const char *folder) {
  StringList labs = lab_folders_in(folder);
  bool holds = labs.count > 0;
  list_free(&labs);
  return holds;
}

char *default_work_folder(const Paths *paths) {
  enum { MAX_LEVELS_UP = 4 };
  Text up = {0};
  char *folder = NULL;
  for (int level = 0; level <= MAX_LEVELS_UP && !folder; level++) {
    folder = format_string("%slabs", text_string(&up));
    text_append(&up, "../");
    if (holds_labs(folder)) break;
    free(folder);
    folder = NULL;
  }
  text_free(&up);
  return folder ? folder : path_join(paths->kit, "labs");
}

static bool put(const char *path, const Text *contents, Text *error) {
  char *folder = path_folder(path);
  bool written =
      make_folders(folder) && replace_file(path, text_string(contents), contents->length);
  if (!written) text_append(error, "cannot write %s: %s", path, strerror(errno));
  free(folder);
  return written;
}

typedef struct {
  const char *folder;
  size_t added, kept;
  Text *error;
} Filling;

// Frees `contents`.
static void add_if_absent(Filling *filling, const char *name, Text contents) {
  char *path = path_join(filling->folder, name);
  if (access(path, F_OK) == 0)
    filling->kept++;
  else if (filling->error->length == 0)
    filling->added += put(path, &contents, filling->error);
  free(path);
  text_free(&contents);
}

static void add_copy(Filling *filling, const char *kit, const char *name) {
  char *path = path_join(kit, name);
  Text contents = {0};
  if (filling->error->length == 0 && !read_file(path, SIZE_MAX, &contents))
    text_append(filling->error, "cannot read %s: %s", path, strerror(errno));
  add_if_absent(filling, name, contents);
  free(path);
}

// The check and the settings stay behind: a copy of them would have no effect.
static void add_lab(Filling *filling, const char *kit, const Lab *lab) {
  StringList entries = {0};
  list_folder(lab->folder, "", &entries);
  for (size_t i = 0; i < entries.count; i++) {
    const char *path = entries.items[i];
    if (is_file(path) && !ends_with(path, "/check.c") && !ends_with(path, "/lab.ini") &&
        !ends_with(path, ".bak"))
      add_copy(filling, kit, path + strlen(kit) + 1);
  }
  list_free(&entries);
}

bool workspace_fill(const char *folder, const Paths *paths, const Toolchain *toolchain,
                    const Catalog *catalog, Text *report, Text *error) {
  Filling filling = {.folder = folder, .error = error};
  for (size_t i = 0; i < catalog->count; i++) add_lab(&filling, paths->kit, &catalog->labs[i]);
  add_copy(&filling, paths->kit, "common/include/gpulab.h"); // for compiling by hand
  add_if_absent(&filling, ".clangd", clangd_settings(paths, toolchain));
  add_if_absent(&filling, ".vscode/settings.json", vscode_settings());
  add_if_absent(&filling, ".vscode/extensions.json", vscode_extensions());
  text_append(report, "Added %zu files to %s", filling.added, folder);
  if (filling.kept > 0) text_append(report, ", and left the %zu that were there", filling.kept);
  text_append(report, ".\n");
  return error->length == 0;
}

// The first of FILE.1.bak, FILE.2.bak and so on that is free. The caller frees it.
static char *backup_path(const char *path) {
  for (unsigned number = 1;; number++) {
    char *backup = format_string("%s.%u.bak", path, number);
    if (access(backup, F_OK) != 0) return backup;
    free(backup);
  }
}

static bool restore(const char *path, const Text *starter, Text *report, Text *error) {
  Text work = {0};
  bool has_work = read_file(path, SIZE_MAX, &work), restored = false;
  char *backup = backup_path(path);
  if (!has_work && errno != ENOENT) {
    text_append(error, "cannot read %s: %s", path, strerror(errno));
  } else if (has_work && work.length == starter->length &&
             memcmp(text_string(&work), text_string(starter), work.length) == 0) {
    text_append(report, "%s is the starter already.\n", path);
    restored = true;
  } else if ((!has_work || put(backup, &work, error)) && put(path, starter, error)) {
    text_append(report, "Restored %s.\n", path);
    if (has_work) text_append(report, "Your work is kept in %s.\n", backup);
    restored = true;
  }
  free(backup);
  text_free(&work);
  return restored;
}

bool workspace_reset(const Paths *paths, const Lab *lab, Text *report, Text *error) {
  char *work = default_work_folder(paths);
  bool restored = true;
  for (size_t i = 0; i < lab->files.count && restored; i++) {
    char *path = format_string("%s/%s/%s", work, lab->name, lab->files.items[i]);
    Text starter = {0};
    restored = find_starter(paths, lab, lab->files.items[i], path, &starter, error) &&
               restore(path, &starter, report, error);
    text_free(&starter);
    free(path);
  }
  free(work);
  return restored;
}
