#include "grader/course/scheduler/out_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/exit_status.h"
#include "grader/course/gradebook/gradebook.h"
#include "grader/os/errors.h"
#include "grader/os/files.h"

// Files come and go in work/ all the time, so it must be gpulab's own.
static bool is_someone_elses(const char *out, const char *work) {
  StringList paths = {0};
  list_folder(work, "", &paths);
  bool is_taken = (paths.count > 0 || is_file(work)) && !gradebook_exists(out);
  list_free(&paths);
  return is_taken;
}

static int prepare(OutFolder *out, const char *path, const char *work, const char *lock) {
  if (is_someone_elses(path, work))
    return usage_error("%s has no gradebook, but %s is in use; choose another --out", path, work);
  bool is_new = !is_folder(path);
  if (make_folders(path) && (!is_new || chmod(path, S_IRWXU) == 0) && make_private_folder(work) &&
      (out->work = realpath(work, NULL)))
    out->lock = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (out->lock < 0) return fault_error("cannot write to %s: %s", path, strerror(errno));
  // Some cluster file systems have no locks, which is no reason to refuse.
  if (lockf(out->lock, F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES))
    return fault_error("another `gpulab class` is at work in %s", path);
  return EXIT_PASSED;
}

int out_folder_open(OutFolder *out, const char *path) {
  *out = (OutFolder){.lock = -1};
  char *work = path_join(path, "work"), *lock = path_join(path, ".lock");
  int status = prepare(out, path, work, lock);
  free(lock);
  free(work);
  return status;
}

void out_folder_close(OutFolder *out) {
  if (out->lock >= 0) close(out->lock);
  free(out->work);
}
