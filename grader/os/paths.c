#include "grader/os/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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

// Anyone can make a folder of this name first, and programs are run from the cache.
static char *temporary_cache(void) {
  char *cache = format_string("%s/gpulab-cache-%u", setting("TMPDIR") ? setting("TMPDIR") : "/tmp",
                              (unsigned)geteuid());
  mkdir(cache, S_IRWXU);
  struct stat status;
  bool is_private = lstat(cache, &status) == 0 && S_ISDIR(status.st_mode) &&
                    status.st_uid == geteuid() && !(status.st_mode & (S_IRWXG | S_IRWXO));
  char *real = is_private ? realpath(cache, NULL) : NULL;
  free(cache);
  return real;
}

// Frees `folder`. Returns its real path, or NULL with the cause in errno.
static char *usable_cache(char *folder) {
  char *real = make_folders(folder) && is_writable_folder(folder) ? realpath(folder, NULL) : NULL;
  free(folder);
  return real;
}

static char *find_cache(const char *kit, Text *error) {
  const char *chosen = setting("GPULAB_CACHE");
  char *build = path_join(kit, "build");
  char *cache = !chosen && is_folder(build) ? usable_cache(path_join(build, "cache")) : NULL;
  free(build);
  if (!cache) cache = usable_cache(user_folder("GPULAB_CACHE", "XDG_CACHE_HOME", ".cache", kit));
  int cause = errno;
  if (!cache && !chosen) cache = temporary_cache();
  if (!cache)
    text_append(error, "cannot make the build cache %s: %s (GPULAB_CACHE chooses another place)",
                chosen ? chosen : "in the home or the temporary folder", strerror(cause));
  return cache;
}

// Where set-up cannot install system packages, gcc and the other programs are there.
static void prefer_own_tools(const char *kit) {
  char *search_path =
      format_string("%s/.tools/bin:%s", kit, setting("PATH") ? setting("PATH") : "/usr/bin:/bin");
  setenv("PATH", search_path, true);
  free(search_path);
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
  prefer_own_tools(paths->kit);
  paths->data = user_folder("GPULAB_DATA", "XDG_DATA_HOME", ".local/share", paths->kit);
  paths->cache = find_cache(paths->kit, error);
  return paths->cache != NULL;
}

void paths_free(Paths *paths) {
  free(paths->kit);
  free(paths->programs);
  free(paths->cache);
  free(paths->data);
  *paths = (Paths){0};
}
