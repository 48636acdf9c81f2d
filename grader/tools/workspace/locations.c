#include "grader/tools/workspace/locations.h"

#include <stdlib.h>
#include <string.h>

#include "common/diag/json_values.h"
#include "grader/lab/lab_ini.h"
#include "grader/lab/search_path.h"
#include "grader/lab/submission.h"
#include "grader/os/files.h"
#include "grader/result/result.h"

// An object with the time of the last grade at each path. Later grades there are another folder's.
static const char FILE_NAME[] = ".locations.json";

static bool has_hash(const Lab *lab, const char *folder, const Paths *paths, const char *hash) {
  Submission files;
  Text error = {0};
  bool has =
      submission_take(&files, paths, lab, folder, (Substitute){0}, &error) == SUBMISSION_TAKEN &&
      strcmp(files.hash.hex, hash) == 0;
  submission_free(&files);
  text_free(&error);
  return has;
}

// A starter is the same in every workspace, and so says nothing.
static bool is_about_work_in(const json_t *row, const char *work, const Paths *paths) {
  char *root = root_of_lab(paths->kit, text_at(row, "lab"));
  char *in_kit = format_string("%s/labs/%s", root, text_at(row, "lab"));
  char *in_work = path_join(work, text_at(row, "lab"));
  const char *hash = text_at(row, "source_hash");
  Lab lab;
  Text error = {0};
  bool is_about = lab_load(&lab, paths->kit, in_kit, &error) &&
                  has_hash(&lab, in_work, paths, hash) &&
                  (verdict_at(row) == VERDICT_PASS || !has_hash(&lab, in_kit, paths, hash));
  lab_free(&lab);
  text_free(&error);
  free(in_work);
  free(in_kit);
  free(root);
  return is_about;
}

static void add_location(json_t *locations, const json_t *rows, const char *location) {
  size_t index;
  const json_t *row;
  json_array_foreach (rows, index, row) {
    if (path_below(text_at(row, "folder"), location))
      json_object_set(locations, location, json_object_get(row, "time"));
  }
}

// With no list yet, the work has come from a folder that is gone, if the same files were last
// graded there.
static json_t *infer_locations(const json_t *rows, const char *work, const Paths *paths) {
  json_t *locations = json_object();
  StringList tried = {0};
  for (size_t i = json_array_size(rows); i-- > 0;) {
    const json_t *row = json_array_get(rows, i);
    const char *folder = text_at(row, "folder");
    if (list_contains(&tried, folder)) continue;
    list_add(&tried, folder);
    char *location = path_folder(folder);
    if (!path_exists(location) && is_about_work_in(row, work, paths))
      add_location(locations, rows, location);
    free(location);
  }
  list_free(&tried);
  return locations;
}

static json_t *load_locations(const json_t *rows, const char *work, const Paths *paths) {
  char *path = path_join(work, FILE_NAME);
  json_t *locations = json_load_file(path, 0, NULL);
  free(path);
  if (json_is_object(locations)) return locations;
  json_decref(locations);
  return infer_locations(rows, work, paths);
}

void follow_moves(json_t *rows, const char *work, const Paths *paths) {
  char *here = realpath(work, NULL);
  json_t *locations = here ? load_locations(rows, here, paths) : NULL, *row;
  size_t index;
  json_array_foreach (rows, index, row) {
    char *location = path_folder(text_at(row, "folder"));
    const char *until = json_string_value(json_object_get(locations, location));
    if (until && strcmp(text_at(row, "time"), until) <= 0) {
      char *folder = path_join(here, text_at(row, "lab"));
      json_object_set_new(row, "folder", report_json_string(folder));
      free(folder);
    }
    free(location);
  }
  json_decref(locations);
  free(here);
}

bool keeps_locations(const char *work) {
  char *path = path_join(work, FILE_NAME);
  bool keeps = is_file(path);
  free(path);
  return keeps;
}

void note_location(const json_t *rows, const char *work, const Paths *paths) {
  char *here = realpath(work, NULL);
  if (!here) return;
  json_t *locations = load_locations(rows, here, paths);
  add_location(locations, rows, here);
  char *path = path_join(here, FILE_NAME), *text = json_to_text(locations, true);
  replace_file(path, text, strlen(text));
  free(text);
  free(path);
  json_decref(locations);
  free(here);
}
