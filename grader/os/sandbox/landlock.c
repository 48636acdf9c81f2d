// A view enforced by Landlock: other files still have names, but cannot be opened.
#include <fcntl.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/os/sandbox/view.h"

// The rights of Landlock's first version. The seccomp filter covers what later ones added.
enum {
  ALL_RIGHTS = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1,
  TO_READ = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
  TO_RUN = TO_READ | LANDLOCK_ACCESS_FS_EXECUTE,
  TO_USE = TO_READ | LANDLOCK_ACCESS_FS_WRITE_FILE,
  TO_OWN = TO_USE | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_DIR |
           LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR,
};

// A path that cannot be granted stays forbidden, which is the safe way to fail.
static void grant(int ruleset, const char *path, uint64_t rights) {
  int descriptor = open(path, O_PATH | O_CLOEXEC);
  if (descriptor < 0) return;
  struct stat status;
  if (fstat(descriptor, &status) == 0 && !S_ISDIR(status.st_mode))
    rights &= ~(uint64_t)LANDLOCK_ACCESS_FS_READ_DIR;
  struct landlock_path_beneath_attr rule = {.allowed_access = rights, .parent_fd = descriptor};
  syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  // Left open until the exec, since /proc would make a new inode for a path that no one holds.
}

bool landlock_enter(const View *view) {
  static const char *const FACTS[] = {
      "/proc/cpuinfo", "/proc/meminfo", "/proc/stat",        "/proc/devices", "/proc/modules",
      "/proc/sys/vm",  "/proc/driver",  "/proc/filesystems", "/dev/urandom",  "/dev/random"};
  // The GPU's driver names its threads by writing to /proc/self.
  static const char *const USABLE[] = {"/dev/null", "/dev/zero", "/proc/self"};
  struct landlock_ruleset_attr handled = {.handled_access_fs = ALL_RIGHTS};
  int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  if (ruleset < 0) return false;
  for (size_t i = 0; i < COUNT_OF(FACTS); i++) grant(ruleset, FACTS[i], TO_READ);
  for (size_t i = 0; i < COUNT_OF(USABLE); i++) grant(ruleset, USABLE[i], TO_USE);
  for (size_t i = 0; i < view->readable.count; i++) grant(ruleset, view->readable.items[i], TO_RUN);
  for (size_t i = 0; i < view->devices.count; i++) grant(ruleset, view->devices.items[i], TO_USE);
  grant(ruleset, view->scratch, TO_OWN);
  return syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}
