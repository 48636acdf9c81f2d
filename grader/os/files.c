#include "grader/os/files.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/io.h"
#include "common/base/memory.h"

char *path_join(const char *folder, const char *name) {
  return format_string("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
}

char *path_folder(const char *path) {
  const char *slash = strrchr(path, '/');
  if (!slash) return copy_string(".");
  return format_string("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

const char *path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool make_folders(const char *path) {
  if (mkdir(path, 0777) == 0 || (errno == EEXIST && is_folder(path))) return true;
  if (errno != ENOENT) return false;
  char *parent = path_folder(path);
  bool has_parent = strcmp(parent, path) != 0 && make_folders(parent);
  free(parent);
  return has_parent && (mkdir(path, 0777) == 0 || errno == EEXIST);
}

char *make_scratch_folder(const char *parent) {
  char *path = path_join(parent, "scratch-XXXXXX");
  if (mkdtemp(path)) return path;
  free(path);
  return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  remove(path);
  return 0;
}

void remove_tree(const char *path) {
  enum { MAX_OPEN_FOLDERS = 16 };
  nftw(path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void list_folder(const char *folder, const char *suffix, StringList *paths) {
  struct dirent **entries;
  int count = scandir(folder, &entries, NULL, alphasort);
  if (count < 0) return;
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    if (name[0] != '.' && ends_with(name, suffix)) list_add_format(paths, "%s/%s", folder, name);
    free(entries[i]);
  }
  free(entries);
}

bool replace_file(const char *path, const void *bytes, size_t count) {
  char *draft = format_string("%s.%d.draft", path, (int)gettid());
  bool replaced = write_file(draft, bytes, count) && rename(draft, path) == 0;
  int cause = errno;
  if (!replaced) unlink(draft);
  free(draft);
  errno = cause;
  return replaced;
}

char *find_program(const char *name) {
  const char *folders = getenv("PATH");
  while (folders && *folders) {
    size_t length = strcspn(folders, ":");
    char *path = format_string("%.*s/%s", (int)length, folders, name);
    if (length > 0 && is_file(path) && access(path, X_OK) == 0) return path;
    free(path);
    folders += length + (folders[length] == ':');
  }
  return NULL;
}
