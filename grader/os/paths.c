#include "grader/os/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/os/files.h"

static const char *setting(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

static bool is_kit(const char *folder) {
  char *landmark = path_join(folder, "common/base");
  bool found = is_folder(landmark);
  free(landmark);
  return found;
}

static char *find_kit(const char *programs) {
  const char *chosen = setting("GPULAB_KIT");
  if (chosen) return is_kit(chosen) ? realpath(chosen, NULL) : NULL;
  char *folder = copy_string(programs);
  while (!is_kit(folder)) {
    char *parent = strcmp(folder, "/") == 0 ? NULL : path_folder(folder);
    free(folder);
    if (!parent) return NULL;
    folder = parent;
  }
  return folder;
}

// Follows the XDG base directory rules, unless our own variable is set.
static char *user_folder(const char *own_variable, const char *xdg_variable, const char *in_home,
                         const char *kit) {
  if (setting(own_variable)) return copy_string(setting(own_variable));
  if (setting(xdg_variable)) return path_join(setting(xdg_variable), "gpulab");
  return format_string("%s/%s/gpulab", setting("HOME") ? setting("HOME") : kit, in_home);
}

static char *choose_cache(const char *kit) {
  char *build = path_join(kit, "build");
  bool beside_kit = !setting("GPULAB_CACHE") && access(build, W_OK) == 0;
  char *cache = beside_kit ? path_join(build, "cache")
                           : user_folder("GPULAB_CACHE", "XDG_CACHE_HOME", ".cache", kit);
  free(build);
  return cache;
}

bool paths_find(Paths *paths, Text *error) {
  *paths = (Paths){0};
  char *self = realpath("/proc/self/exe", NULL);
  paths->programs = path_folder(self ? self : "/");
  free(self);
  paths->kit = find_kit(paths->programs);
  if (!paths->kit) {
    text_append(error, "cannot find the kit: set GPULAB_KIT to the folder with labs/ and common/");
    return false;
  }
  paths->data = user_folder("GPULAB_DATA", "XDG_DATA_HOME", ".local/share", paths->kit);
  char *cache = choose_cache(paths->kit);
  if (make_folders(cache)) paths->cache = realpath(cache, NULL);
  if (!paths->cache)
    text_append(error, "cannot make the build cache %s: %s (GPULAB_CACHE chooses another place)",
                cache, strerror(errno));
  free(cache);
  return paths->cache != NULL;
}

void paths_free(Paths *paths) {
  free(paths->kit);
  free(paths->programs);
  free(paths->cache);
  free(paths->data);
  *paths = (Paths){0};
}
