#include "grader/tools/verify/fixture.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/lab/submission.h"
#include "grader/os/files.h"
#include "grader/os/user_text.h"

enum { MOST_SEEDS = 1000 };

static Fixture *add(Fixtures *fixtures, FixtureKind kind, const char *name, const char *folder) {
  Fixture *fixture = APPEND(fixtures->items, fixtures->count);
  *fixture =
      (Fixture){.kind = kind, .name = copy_string(name), .folder = copy_string(folder), .seeds = 1};
  return fixture;
}

static const char *value_of(const char *line, const char *label) {
  return starts_with(line, label) ? line + strlen(label) : NULL;
}

// The number of files if the lab has none of that name.
static size_t index_of_file(const Lab *lab, const char *name) {
  size_t index = 0;
  while (index < lab->files.count && strcmp(lab->files.items[index], name) != 0) index++;
  return index;
}

// Returns whether the comments gave a verdict.
static bool read_statements(Fixture *fixture, const Lab *lab, char *source) {
  bool has_verdict = false;
  for (const char *line; (line = strsep(&source, "\n")) && starts_with(line, "//");) {
    const char *task = value_of(line, "// Task: "), *verdict = value_of(line, "// Verdict: "),
               *says = value_of(line, "// Says: "), *loses = value_of(line, "// Loses: "),
               *seeds = value_of(line, "// Seeds: "), *file = value_of(line, "// File: ");
    if (file) fixture->file_index = index_of_file(lab, file);
    if (task && !fixture->task) fixture->task = copy_string(task);
    if (verdict) has_verdict = verdict_from_name(verdict, &fixture->verdict);
    if (says) list_add(&fixture->says, says);
    if (loses && !fixture->loses) fixture->loses = copy_string(loses);
    if (seeds) fixture->seeds = (int)strtol(seeds, NULL, 10);
  }
  return has_verdict;
}

static bool load_stated(Fixture *fixture, const Lab *lab, bool is_mistake, Text *error) {
  Text source = {0}, cause = {0};
  if (read_user_text(fixture->file, MAX_SOURCE_BYTES, &source, &cause)) {
    if (!read_statements(fixture, lab, source.bytes))
      text_append(&cause, "its opening comment needs a line such as \"// Verdict: wrong\"");
    else if (is_mistake && (fixture->verdict == VERDICT_PASS || fixture->says.count == 0))
      text_append(&cause, "a mistake needs a failing verdict and a \"// Says: \" line");
    else if (fixture->file_index == lab->files.count)
      text_append(&cause, "File must be one of the files in lab.ini");
    else if (fixture->seeds < 1 || fixture->seeds > MOST_SEEDS)
      text_append(&cause, "Seeds must be from 1 to %d", MOST_SEEDS);
  }
  bool loaded = cause.length == 0;
  if (!loaded) text_append(error, "%s: %s", fixture->file, text_string(&cause));
  text_free(&cause);
  text_free(&source);
  return loaded;
}

// A header there is one only in a lab whose students hand in such a file.
static bool is_fixture(const Lab *lab, const char *path) {
  const char *extension = strrchr(path_name(path), '.');
  return is_source_file(path) || (extension && lab_has_file_ending(lab, extension));
}

static bool add_stated(Fixtures *fixtures, const Lab *lab, const char *group, Text *error) {
  const char *solution = lab->solution;
  bool is_mistake = strcmp(group, "mistakes") == 0, loaded = true;
  char *folder = path_join(solution, group);
  StringList files = {0};
  list_folder(folder, "", &files);
  for (size_t i = 0; i < files.count && loaded; i++) {
    if (!is_fixture(lab, files.items[i])) continue;
    Fixture *fixture =
        add(fixtures, FIXTURE_STATED, files.items[i] + strlen(solution) + 1, solution);
    fixture->file = copy_string(files.items[i]);
    loaded = load_stated(fixture, lab, is_mistake, error);
    fixtures->mistake_count += is_mistake;
  }
  list_free(&files);
  free(folder);
  return loaded;
}

bool fixtures_find(Fixtures *fixtures, const Lab *lab, Text *error) {
  *fixtures = (Fixtures){0};
  const char *solution = lab->solution;
  char *fast = path_join(solution, "fast");
  bool found = is_folder(solution);
  if (found) {
    add(fixtures, FIXTURE_STARTER, "starter", lab->folder);
    add(fixtures, FIXTURE_SOLUTION, "solution", solution);
    if (is_folder(fast)) add(fixtures, FIXTURE_SOLUTION, "fast", fast);
    for (Tamper tamper = TAMPER_ZEROS; tamper < TAMPER_COUNT; tamper++)
      add(fixtures, FIXTURE_TAMPERED, tamper_name(tamper), solution)->tamper = tamper;
    found =
        add_stated(fixtures, lab, "mistakes", error) && add_stated(fixtures, lab, "others", error);
  } else {
    text_append(error, "there is no %s; only the instructor's kit can be verified", solution);
  }
  free(fast);
  return found;
}

void fixtures_free(Fixtures *fixtures) {
  for (size_t i = 0; i < fixtures->count; i++) {
    Fixture *fixture = &fixtures->items[i];
    free(fixture->name);
    free(fixture->folder);
    free(fixture->file);
    free(fixture->task);
    free(fixture->loses);
    list_free(&fixture->says);
  }
  free(fixtures->items);
  *fixtures = (Fixtures){0};
}
