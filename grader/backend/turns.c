#include "grader/backend/turns.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/base/text.h"

// A lock belongs to one opening of a file, and an inherited descriptor is not a new opening.
static int reopen(int descriptor) {
  char *path = format_string("/proc/self/fd/%d", descriptor);
  int own = open(path, O_RDWR | O_CLOEXEC);
  free(path);
  return own;
}

static void lock(const Turns *turns, int file, int how) {
  if (turns->is_shared) TEMP_FAILURE_RETRY(flock(file, how));
}

// Whoever waits for the cores holds the gate, so that newcomers cannot keep it waiting for ever.
static void lock_cores(const Turns *turns, int how) {
  lock(turns, turns->cores, LOCK_UN);
  lock(turns, turns->gate, LOCK_EX);
  lock(turns, turns->cores, how);
  lock(turns, turns->gate, LOCK_UN);
}

bool turns_join(Turns *turns, const int files[3]) {
  *turns = (Turns){true, reopen(files[0]), reopen(files[1]), reopen(files[2])};
  turns->is_shared = turns->gate >= 0 && turns->cores >= 0 && turns->gpu >= 0;
  lock_cores(turns, LOCK_SH);
  return turns->is_shared;
}

void turns_take_cores(const Turns *turns) { lock_cores(turns, LOCK_EX); }
void turns_share_cores(const Turns *turns) { lock_cores(turns, LOCK_SH); }
void turns_take_gpu(const Turns *turns) { lock(turns, turns->gpu, LOCK_EX); }
void turns_leave_gpu(const Turns *turns) { lock(turns, turns->gpu, LOCK_UN); }
