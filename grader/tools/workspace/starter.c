#include "grader/tools/workspace/starter.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/os/tool.h"
#include "grader/tools/workspace/starter_check.h"

// Compares the folders, since the student may have deleted the file itself.
static bool is_in_kit(const char *kits_path, const char *work_path) {
  char *kits_folder = path_folder(kits_path), *folder = path_folder(work_path);
  bool is_same = is_same_file(folder, kits_folder);
  free(folder);
  free(kits_folder);
  return is_same;
}

static bool is_solved(const Paths *paths, const Lab *lab) {
  Text cause = {0};
  StarterVerdict verdict = judge_starters(paths, &(Catalog){(Lab *)lab, 1}, &cause);
  text_free(&cause);
  return verdict == STARTERS_SOLVED;
}

static bool read_from_git(const Lab *lab, const char *revision, const char *file, Text *starter) {
  char *object = format_string("%s:./%s", revision, file);
  bool found =
      run_for_output((const char *[]){"git", "-C", lab->folder, "show", object, NULL}, starter);
  if (!found) text_free(starter);
  free(object);
  return found;
}

bool find_starter(const Paths *paths, const Lab *lab, const char *file, const char *work_path,
                  Text *starter, Text *error) {
  // A tarball carries spare starters. In a clone, the student's own commits are not upstream.
  const char *revisions[] = {"origin/HEAD", "@{upstream}", "HEAD"};
  char *spare = format_string("%s/.starters/%s/%s", paths->kit, lab->name, file);
  char *kits = path_join(lab->folder, file);
  // The kit's own copy comes first, as the instructor may have edited it since the spare was made.
  bool found = (!is_in_kit(kits, work_path) && !is_solved(paths, lab) &&
                read_file(kits, SIZE_MAX, starter)) ||
               read_file(spare, SIZE_MAX, starter);
  for (size_t i = 0; i < COUNT_OF(revisions) && !found; i++)
    found = read_from_git(lab, revisions[i], file, starter);
  if (!found)
    text_append(error,
                "this kit has no untouched copy of %s: it is neither a tarball nor a git clone",
                kits);
  free(kits);
  free(spare);
  return found;
}
