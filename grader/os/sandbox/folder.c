// A submission's folder, and the user id that goes with it.
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/os/includes.h"
#include "grader/os/leftovers.h"
#include "grader/os/sandbox/folder.h"

// A range that neither Debian nor systemd hands out, and that containers with 65,536 ids have.
enum { FIRST_USER = 60600, USER_COUNT = 512 };

static const char FOLDER_PREFIX[] = "gpulab-sandbox-";

bool others_can_reach(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !(status.st_mode & S_IXOTH)) return false;
  if (strcmp(path, "/") == 0) return true;
  char *parent = path_folder(path);
  bool can_reach = others_can_reach(parent);
  free(parent);
  return can_reach;
}

static char *temporary_folder(bool is_for_others) {
  const char *chosen = getenv("TMPDIR");
  char *folder = chosen ? realpath(chosen, NULL) : NULL;
  if (folder && (!is_for_others || others_can_reach(folder))) return folder;
  free(folder);
  return copy_string("/tmp");
}

void remove_abandoned_folders(bool is_for_others) {
  enum { GRACE_SECONDS = 10 }; // a new folder is not locked at once
  char *parent = temporary_folder(is_for_others);
  StringList entries = {0};
  list_folder(parent, "", &entries);
  for (size_t i = 0; i < entries.count; i++) {
    if (!starts_with(path_name(entries.items[i]), FOLDER_PREFIX)) continue;
    int folder = open(entries.items[i], O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) continue;
    struct stat status;
    if (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
        time(NULL) - status.st_mtime > GRACE_SECONDS && flock(folder, LOCK_EX | LOCK_NB) == 0)
      remove_tree(entries.items[i]);
    close(folder);
  }
  list_free(&entries);
  free(parent);
}

// The name of a socket serves as the lock, since the kernel frees it however we end.
static bool reserve_user(Sandbox *sandbox) {
  sandbox->user_lock = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  for (uid_t user = FIRST_USER; sandbox->user_lock >= 0 && user < FIRST_USER + USER_COUNT; user++) {
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "gpulab-user-%u", user);
    if (getpwuid(user) || bind(sandbox->user_lock, (struct sockaddr *)&name, sizeof name) != 0)
      continue;
    sandbox->user = user;
    return true;
  }
  return false;
}

bool changes_user(Isolation isolation) {
  return isolation == ISOLATION_USER || (isolation == ISOLATION_LANDLOCK && geteuid() == 0);
}

bool sandbox_open(Sandbox *sandbox) {
  bool is_for_others = changes_user(sandbox->isolation);
  char *parent = temporary_folder(is_for_others);
  sandbox->folder = format_string("%s/%sXXXXXX", parent, FOLDER_PREFIX);
  sandbox->folder_lock = sandbox->user_lock = -1;
  free(parent);
  if (!mkdtemp(sandbox->folder)) {
    free(sandbox->folder);
    sandbox->folder = NULL;
    return false;
  }
  leftover_add(sandbox->folder);
  sandbox->folder_lock = open(sandbox->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  flock(sandbox->folder_lock, LOCK_EX | LOCK_NB);
  if (!is_for_others) return true;
  // The folder's own mode keeps strangers out; what is in it must be readable by the other user.
  umask(S_IWGRP | S_IWOTH);
  return reserve_user(sandbox) && chown(sandbox->folder, (uid_t)-1, sandbox->user) == 0 &&
         chmod(sandbox->folder, S_IRWXU | S_IRGRP | S_IXGRP) == 0;
}

void sandbox_close(Sandbox *sandbox) {
  if (!sandbox->folder) return;
  remove_tree(sandbox->folder);
  if (sandbox->folder_lock >= 0) close(sandbox->folder_lock);
  if (sandbox->user_lock >= 0) close(sandbox->user_lock);
  free(sandbox->folder);
  sandbox->folder = NULL;
  sandbox->user = 0;
}

static bool copy_into(const char *folder, const char *path) {
  enum { MAX_BYTES = 256 << 20 };
  char *copy = path_join(folder, path_name(path));
  Text contents = {0};
  bool copied = is_file(copy) || (read_file(path, MAX_BYTES, &contents) &&
                                  replace_file(copy, text_string(&contents), contents.length) &&
                                  chmod(copy, 0755) == 0);
  text_free(&contents);
  free(copy);
  return copied;
}

// The folder's headers, and whatever its code includes from it or from beside it.
static StringList list_headers(const char *folder, const char *parent) {
  StringList code = {0}, headers = {0}, search_path = {0};
  list_add(&search_path, folder);
  list_folder(folder, "", &code);
  list_folder(folder, ".h", &headers);
  list_folder(folder, ".cuh", &headers);
  for (size_t i = 0; i < code.count; i++) {
    if (!is_code_file(code.items[i])) continue;
    CodeReferences references = code_references(code.items[i]);
    for (size_t j = 0; j < references.includes.count; j++) {
      char *header =
          find_referenced_file(references.includes.items[j], code.items[i], &search_path);
      if (header && path_below(header, parent)) {
        list_add_new(&headers, header);
        list_add_new(&code, header);
      }
      free(header);
    }
    code_references_free(&references);
  }
  list_free(&search_path);
  list_free(&code);
  return headers;
}

// A folder keeps its last two names, by which messages and findings know the kit's headers.
static char *import_headers(const Sandbox *sandbox, const char *folder) {
  char *parent = path_folder(folder), *parents_copy = path_join(sandbox->folder, path_name(parent));
  char *copy = path_join(parents_copy, path_name(folder));
  StringList headers = list_headers(folder, parent);
  bool copied = make_folders(copy);
  for (size_t i = 0; i < headers.count && copied; i++) {
    char *target = path_join(parents_copy, path_below(headers.items[i], parent));
    char *target_folder = path_folder(target);
    copied = make_folders(target_folder) && copy_into(target_folder, headers.items[i]);
    free(target_folder);
    free(target);
  }
  list_free(&headers);
  free(parents_copy);
  free(parent);
  if (copied) return copy;
  free(copy);
  return NULL;
}

char *sandbox_import(const Sandbox *sandbox, const char *path) {
  if (is_folder(path)) return import_headers(sandbox, path);
  return copy_into(sandbox->folder, path) ? path_join(sandbox->folder, path_name(path)) : NULL;
}

Paths paths_for_student(const Paths *paths) {
  Paths own = *paths;
  if (paths->sandbox) own.cache = paths->sandbox->folder;
  return own;
}
