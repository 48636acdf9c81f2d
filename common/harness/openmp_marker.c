// LLVM's OpenMP runtime leaves a marker in /dev/shm, and aborts where a sandbox denies it that.
// These take the C library's place, and put the marker in the program's scratch folder.
#include <fcntl.h>

int shm_open(const char *name, int flags, mode_t mode);
int shm_unlink(const char *name);

int shm_open(const char *name, int flags, mode_t mode) {
  return open(name + (name[0] == '/'), flags, mode);
}

int shm_unlink(const char *name) {
  (void)name; // it goes with the folder
  return 0;
}
