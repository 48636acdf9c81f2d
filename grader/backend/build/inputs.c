#include "grader/backend/build/inputs.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/clock.h"
#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/os/tool.h"

void parse_make_rule(const char *rule, StringList *files) {
  const char *colon = strstr(rule, ": ");
  if (!colon) return;
  Text name = {0};
  for (const char *at = colon + 1;; at++) {
    bool escaped = (at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || starts_with(at, "$$");
    if (escaped) at++;
    if (escaped || (*at && !isspace((unsigned char)*at) && !starts_with(at, "\\\n"))) {
      text_append_bytes(&name, at, 1);
      continue;
    }
    if (name.length > 0) list_add(files, text_string(&name));
    text_free(&name);
    if (!*at) return;
  }
}

void take_include_path(Text *log, StringList *folders) {
  static const char ABSENT[] = "ignoring nonexistent directory \"";
  char *lines = text_release(log);
  bool is_in_list = false;
  for (char *rest = lines, *line; (line = strsep(&rest, "\n")) && (rest || *line);) {
    if (starts_with(line, "#include ") && ends_with(line, " search starts here:")) {
      is_in_list = true;
    } else if (is_in_list) {
      is_in_list = line[0] == ' '; // until "End of search list."
      if (is_in_list) list_add_new(folders, line + 1);
    } else if (starts_with(line, ABSENT) && ends_with(line, "\"")) {
      line[strlen(line) - 1] = '\0';
      list_add_new(folders, line + strlen(ABSENT));
    } else if (!starts_with(line, "ignoring duplicate directory") &&
               !starts_with(line, "  as it is a non-system directory")) {
      text_append(log, "%s\n", line);
    }
  }
  free(lines);
}

void parse_linker_trace(const char *trace, const char *scratch, StringList *files) {
  static const char LABEL[] = "ttempt to open "; // gold writes a capital
  for (const char *at = trace; (at = strstr(at, LABEL)); at++) {
    char *path = text_after(at, LABEL, "\n"), *outcome = strrchr(path, ' ');
    if (outcome) *outcome = '\0';
    if (!path_below(path, scratch)) list_add_new(files, path);
    free(path);
  }
}

typedef struct {
  const Toolchain *toolchain;
  const char *cache;
  Hasher hasher;
  InputState state;
  StringList names;       // each part of the path of each header that was asked for
  StringList climbs;      // those paths from a "../" on, which no listing of a folder would show
  StringList own_folders; // that are searched, and are not the system's
  StringList system_folders;
} Inspection;

static void note_change(Inspection *inspection, const char *path, const struct stat *status) {
  // What is in the cache is named by its content, though it is touched at each use.
  if (!path_below(path, inspection->cache) &&
      !is_earlier(status->st_ctim, inspection->state.last_change))
    inspection->state.last_change = status->st_ctim;
}

static void add_names(Inspection *inspection, const char *path) {
  for (const char *part = path; *part; part += strspn(part, "/")) {
    size_t length = strcspn(part, "/");
    if (length > 0) list_add_format(&inspection->names, "%.*s", (int)length, part);
    part += length;
  }
}

static void add_climbs(Inspection *inspection, const char *path) {
  for (const char *at = path; (at = strstr(at, "../")); at++) list_add_new(&inspection->climbs, at);
}

static void scan_source(Inspection *inspection, const char *source) {
  static const char *const UNLISTED[] = {"__DATE__", "__TIME__", "__TIMESTAMP__", ".incbin"};
  for (size_t i = 0; i < COUNT_OF(UNLISTED); i++)
    inspection->state.is_unrepeatable |= strstr(source, UNLISTED[i]) != NULL;
  for (const char *at = source; (at = strstr(at, "__has_include")); at++) {
    const char *opening = at + strcspn(at, "\"<\n");
    char *header = text_after(*opening ? opening + 1 : "", "", "\">\n");
    add_names(inspection, header);
    add_climbs(inspection, header);
    free(header);
  }
}

static void inspect_own_file(Inspection *inspection, const char *path, bool is_source) {
  enum { MAX_HASHED_BYTES = 16 << 20 };
  Text contents = {0};
  if (read_file(path, MAX_HASHED_BYTES, &contents))
    hash_bytes(&inspection->hasher, text_string(&contents), contents.length);
  else
    hash_stamp(&inspection->hasher, path);
  if (is_source) scan_source(inspection, text_string(&contents));
  text_free(&contents);
  struct stat status; // taken last, so that it shows a save during the reading
  if (stat(path, &status) == 0)
    note_change(inspection, path, &status);
  else if (is_source)
    inspection->state.is_unrepeatable = true;
}

static void add_folder(Inspection *inspection, const char *folder) {
  list_add_new(toolchain_owns(inspection->toolchain, folder) ? &inspection->system_folders
                                                             : &inspection->own_folders,
               folder);
}

static void inspect_file(Inspection *inspection, const char *path, bool is_source) {
  hash_string(&inspection->hasher, path);
  bool is_own = !toolchain_owns(inspection->toolchain, path);
  if (is_own)
    inspect_own_file(inspection, path, is_source);
  else
    hash_stamp(&inspection->hasher, path);
  if (!is_source) return;
  add_names(inspection, path);
  if (is_own) add_climbs(inspection, path);
  char *folder = path_folder(path); // where its own #include "..." looks first
  add_folder(inspection, folder);
  free(folder);
}

static bool is_asked_for(const Inspection *inspection, const char *name) {
  return strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
         sorted_list_contains(&inspection->names, name);
}

// A make rule does not say how a header was spelled, so this takes in every file below the folder
// whose path is made of parts of the headers' paths. Other files may come and go.
static void inspect_candidate(Inspection *inspection, const char *path, int depth) {
  enum { MAX_DEPTH = 8 };
  struct stat status;
  if (stat(path, &status) != 0) return;
  if (!S_ISDIR(status.st_mode)) {
    hash_string(&inspection->hasher, path);
    note_change(inspection, path, &status);
    return;
  }
  StringList names = {0};
  DIR *folder = depth < MAX_DEPTH ? opendir(path) : NULL;
  for (struct dirent *entry; folder && (entry = readdir(folder));)
    if (is_asked_for(inspection, entry->d_name)) list_add(&names, entry->d_name);
  if (folder) closedir(folder);
  list_sort(&names);
  for (size_t i = 0; i < names.count; i++) {
    char *below = path_join(path, names.items[i]);
    inspect_candidate(inspection, below, depth + 1);
    free(below);
  }
  list_free(&names);
}

static void inspect_own_folder(Inspection *inspection, const char *folder) {
  inspect_candidate(inspection, folder, 0);
  for (size_t i = 0; i < inspection->climbs.count; i++) {
    char *path = path_join(folder, inspection->climbs.items[i]);
    inspect_candidate(inspection, path, 0);
    free(path);
  }
}

InputState inputs_inspect(const BuildInputs *inputs, const Toolchain *toolchain,
                          const char *cache) {
  Inspection inspection = {.toolchain = toolchain, .cache = cache, .hasher = hash_begin()};
  for (size_t i = 0; i < inputs->folders.count; i++)
    add_folder(&inspection, inputs->folders.items[i]);
  for (size_t i = 0; i < inputs->files.count; i++)
    inspect_file(&inspection, inputs->files.items[i], inputs->folders.count > 0);
  list_sort(&inspection.names);
  for (size_t i = 0; i < inspection.own_folders.count; i++)
    inspect_own_folder(&inspection, inspection.own_folders.items[i]);
  // These seldom change, so any new file in one may as well count.
  for (size_t i = 0; i < inspection.system_folders.count; i++)
    hash_stamp(&inspection.hasher, inspection.system_folders.items[i]);
  inspection.state.hash = hash_end(&inspection.hasher);
  list_free(&inspection.names);
  list_free(&inspection.climbs);
  list_free(&inspection.own_folders);
  list_free(&inspection.system_folders);
  return inspection.state;
}

void inputs_free(BuildInputs *inputs) {
  list_free(&inputs->files);
  list_free(&inputs->folders);
}
