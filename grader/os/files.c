#include "grader/os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <ftw.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/os/leftovers.h"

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

bool is_within(const char *path, const char *folder) {
  return strcmp(path, folder) == 0 || path_below(path, folder);
}

bool path_exists(const char *path) {
  struct stat status;
  return lstat(path, &status) == 0;
}

char *free_path_beside(const char *path, const char *suffix) {
  for (unsigned number = 1;; number++) {
    char *beside = format_string("%s.%u.%s", path, number, suffix);
    if (!path_exists(beside)) return beside;
    free(beside);
  }
}

bool is_same_file(const char *path, const char *other_path) {
  struct stat one, other;
  return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_writable_folder(const char *path) {
  return is_folder(path) && access(path, W_OK | X_OK) == 0;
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

bool make_private_folder(const char *path) {
  struct stat status;
  if (mkdir(path, S_IRWXU) == 0) return true;
  if (errno != EEXIST || stat(path, &status) != 0) return false;
  return !(status.st_mode & S_IRWXO) || chmod(path, status.st_mode & S_IRWXU) == 0;
}

char *make_scratch_folder(const char *parent) {
  char *path = path_join(parent, SCRATCH_PREFIX "XXXXXX");
  if (!mkdtemp(path)) {
    free(path);
    return NULL;
  }
  leftover_add(path);
  return path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  remove(path);
  return 0;
}

void remove_tree(const char *path) {
  enum { MAX_OPEN_FOLDERS = 16 };
  nftw(path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  leftover_forget(path);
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

void list_tree(const char *folder, StringList *paths) {
  StringList found = {0};
  FTS *walk =
      fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
  for (FTSENT *entry; walk && (entry = fts_read(walk));)
    if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL) list_add(&found, entry->fts_path);
  if (walk) fts_close(walk);
  list_sort(&found);
  list_add_all(paths, &found);
  list_free(&found);
}

bool matches_any(const char *name, const char *const *patterns, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0) return true;
  return false;
}

bool create_file(const char *path, const void *bytes, size_t count, mode_t mode) {
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (file < 0) return false;
  bool is_written = write_exactly(file, bytes, count);
  if (close(file) == 0 && is_written) return true;
  int cause = errno;
  unlink(path);
  errno = cause;
  return false;
}

bool copy_to_new_file(const char *from, const char *to) {
  char *folder = path_folder(to);
  Text contents = {0};
  bool is_copied = read_file(from, SIZE_MAX, &contents) && make_folders(folder) &&
                   create_file(to, text_string(&contents), contents.length,
                               access(from, X_OK) == 0 ? 0777 : 0666);
  text_free(&contents);
  free(folder);
  return is_copied;
}

bool replace_file_with_mode(const char *path, const void *bytes, size_t count, mode_t mode) {
  unsigned long long unique = 0;
  if (getrandom(&unique, sizeof unique, 0) < 0) return false;
  char *draft = format_string("%s.%llx.draft", path, unique);
  bool replaced = create_file(draft, bytes, count, mode) && rename(draft, path) == 0;
  int cause = errno;
  if (!replaced) unlink(draft);
  free(draft);
  errno = cause;
  return replaced;
}

bool replace_file(const char *path, const void *bytes, size_t count) {
  return replace_file_with_mode(path, bytes, count, 0666);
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
