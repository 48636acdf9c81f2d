// A view enforced by Landlock: other files still have names, but cannot be opened.
#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/os/sandbox/view.h"

// The kernel's interface is spelled out, since older systems have no <linux/landlock.h>. The calls
// have these numbers on every processor.
enum { CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446, RULE_PATH_BENEATH = 1 };

typedef struct __attribute__((packed)) {
  uint64_t rights;
  int32_t descriptor;
} LandlockPathRule;

// The rights of Landlock's first version. The seccomp filter covers what later ones added.
enum {
  EXECUTE = 1 << 0,
  WRITE_FILE = 1 << 1,
  READ_FILE = 1 << 2,
  READ_DIR = 1 << 3,
  REMOVE_DIR = 1 << 4,
  REMOVE_FILE = 1 << 5,
  MAKE_DIR = 1 << 7,
  MAKE_REG = 1 << 8,
  ALL_RIGHTS = (1 << 13) - 1,

  TO_READ = READ_FILE | READ_DIR,
  TO_RUN = TO_READ | EXECUTE,
  TO_USE = TO_READ | WRITE_FILE,
  TO_OWN = TO_USE | MAKE_REG | MAKE_DIR | REMOVE_FILE | REMOVE_DIR,
};

// A path that cannot be granted stays forbidden, which is the safe way to fail.
static void grant(int ruleset, const char *path, uint64_t rights) {
  int descriptor = open(path, O_PATH | O_CLOEXEC);
  if (descriptor < 0) return;
  struct stat status;
  if (fstat(descriptor, &status) == 0 && !S_ISDIR(status.st_mode)) rights &= ~(uint64_t)READ_DIR;
  LandlockPathRule rule = {.rights = rights, .descriptor = descriptor};
  syscall(ADD_RULE, ruleset, RULE_PATH_BENEATH, &rule, 0);
  // Left open until the exec, since /proc would make a new inode for a path that no one holds.
}

bool landlock_enter(const View *view) {
  static const char *const FACTS[] = {
      "/proc/cpuinfo", "/proc/meminfo", "/proc/stat",        "/proc/devices", "/proc/modules",
      "/proc/sys/vm",  "/proc/driver",  "/proc/filesystems", "/dev/urandom",  "/dev/random"};
  // The GPU's driver names its threads by writing to /proc/self.
  static const char *const USABLE[] = {"/dev/null", "/dev/zero", "/proc/self"};
  uint64_t handled = ALL_RIGHTS;
  int ruleset = (int)syscall(CREATE_RULESET, &handled, sizeof handled, 0);
  if (ruleset < 0) return false;
  for (size_t i = 0; i < COUNT_OF(FACTS); i++) grant(ruleset, FACTS[i], TO_READ);
  for (size_t i = 0; i < COUNT_OF(USABLE); i++) grant(ruleset, USABLE[i], TO_USE);
  for (size_t i = 0; i < view->readable.count; i++) grant(ruleset, view->readable.items[i], TO_RUN);
  for (size_t i = 0; i < view->devices.count; i++) grant(ruleset, view->devices.items[i], TO_USE);
  grant(ruleset, view->scratch, TO_OWN);
  return syscall(RESTRICT_SELF, ruleset, 0) == 0;
}
