#include "grader/backend/emulator/shim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/backend/build/step.h"
#include "grader/os/files.h"

static StringList begin_nvcc(const Toolchain *toolchain, const char *flags) {
  StringList command = {0};
  list_add(&command, toolchain->nvcc);
  list_add(&command, "-Wno-deprecated-gpu-targets");
  list_add_words(&command, flags);
  return command;
}

// The shim finds its caller's line by walking the frames, its own among them.
static Step compile_step(const Paths *paths, const Toolchain *toolchain, const char *source) {
  StringList command = begin_nvcc(
      toolchain, "-c -O2 -D_GNU_SOURCE -U_FORTIFY_SOURCE "
                 "-Xcompiler=-fno-omit-frame-pointer -Xcompiler=-fno-optimize-sibling-calls");
  list_add_format(&command, "-I%s", paths->kit);
  list_add(&command, source);
  return step_make(toolchain, command, true, false);
}

// Frees the step. Returns NULL if it failed, and adds its log to `error` if that is still empty.
static char *take_result(Step *step, Text *error) {
  char *result = step->status == STEP_DONE ? copy_string(step->result) : NULL;
  if (!result && !error->length)
    text_append(error, "cannot build the cudart shim:\n%s", text_string(&step->log));
  step_free(step);
  return result;
}

static char *build_archive(const Paths *paths, const Toolchain *toolchain, Text *error) {
  StringList sources = {0};
  char *folder = path_join(paths->kit, "common/emulator/cudart");
  list_folder(folder, ".c", &sources);
  free(folder);
  Step *steps = allocate(sources.count, sizeof *steps);
#pragma omp parallel for schedule(dynamic)
  for (size_t i = 0; i < sources.count; i++) {
    steps[i] = compile_step(paths, toolchain, sources.items[i]);
    step_run(&steps[i], paths, toolchain);
  }
  StringList command = begin_nvcc(toolchain, "--lib");
  for (size_t i = 0; i < sources.count; i++) {
    char *object = take_result(&steps[i], error);
    if (object) list_add(&command, object);
    free(object);
  }
  free(steps);
  list_free(&sources);
  Step archive = step_make(toolchain, command, false, false);
  if (!error->length) {
    step_run(&archive, paths, toolchain);
    return take_result(&archive, error);
  }
  step_free(&archive);
  return NULL;
}

// A link, since the cache checks the archive itself at each use. Others may be making it too.
static bool link_to_archive(const char *folder, const char *name, const char *archive) {
  char *link = path_join(folder, name), *target = path_join("..", path_name(archive));
  if (path_exists(link) && !is_same_file(link, archive)) remove_tree(link);
  bool is_linked = symlink(target, link) == 0 || errno == EEXIST;
  free(target);
  free(link);
  return is_linked;
}

char *shim_library_folder(const Paths *paths, const Toolchain *toolchain, Text *error) {
  Text cause = {0};
  char *archive = build_archive(paths, toolchain, &cause);
  text_append(error, "%s", text_string(&cause));
  text_free(&cause);
  if (!archive) return NULL;
  char *folder = format_string("%s.lib", archive);
  if (is_file(folder)) unlink(folder);
  if (make_folders(folder) && link_to_archive(folder, SHIM_LIBRARY, archive) &&
      link_to_archive(folder, "libcudart_static.a", archive)) {
    utimensat(AT_FDCWD, folder, NULL, 0); // the cache drops what seems unused
  } else {
    text_append(error, "cannot write to %s: %s\n", folder, strerror(errno));
    free(folder);
    folder = NULL;
  }
  free(archive);
  return folder;
}
