// A system call that is given device memory, or a page that the host is kept out of, just fails,
// and few programs look. These definitions first touch the buffer as host code would, so that a
// mistake is reported and an innocent page is opened. They are weak, as the clocks' are.
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/emulator/cudart/shim.h"

enum { SMALLEST_PAGE_BYTES = 4096 };

static void touch(uintptr_t start, size_t bytes, bool writes) {
  if (!range_holds(shim_device_range, start)) return;
  for (uintptr_t at = start; at - start < bytes; at = (at | (SMALLEST_PAGE_BYTES - 1)) + 1) {
    if (writes)
      __atomic_fetch_or((volatile char *)at, 0, __ATOMIC_RELAXED);
    else
      (void)*(volatile const char *)at;
  }
}

typedef struct {
  typeof(&read) read;
  typeof(&write) write;
  typeof(&writev) writev;
  typeof(&fread) fread;
  typeof(&fwrite) fwrite;
} IoFunctions;

static IoFunctions found;

void shim_find_io_functions(void) {
  found =
      (IoFunctions){dlsym(RTLD_NEXT, "read"), dlsym(RTLD_NEXT, "write"), dlsym(RTLD_NEXT, "writev"),
                    dlsym(RTLD_NEXT, "fread"), dlsym(RTLD_NEXT, "fwrite")};
}

// A shared library's constructor runs before the shim's, and may already need them.
static const IoFunctions *libc(void) {
  if (!found.fwrite) shim_find_io_functions();
  return &found;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
__attribute__((weak)) ssize_t read(int descriptor, void *buffer, size_t bytes) {
  touch((uintptr_t)buffer, bytes, true);
  return libc()->read(descriptor, buffer, bytes);
}

__attribute__((weak)) ssize_t write(int descriptor, const void *buffer, size_t bytes) {
  touch((uintptr_t)buffer, bytes, false);
  return libc()->write(descriptor, buffer, bytes);
}

// C++ file streams write through this.
__attribute__((weak)) ssize_t writev(int descriptor, const struct iovec *parts, int count) {
  for (int i = 0; i < count; i++) touch((uintptr_t)parts[i].iov_base, parts[i].iov_len, false);
  return libc()->writev(descriptor, parts, count);
}

__attribute__((weak)) size_t fread(void *buffer, size_t size, size_t count, FILE *file) {
  touch((uintptr_t)buffer, size * count, true);
  return libc()->fread(buffer, size, count, file);
}

__attribute__((weak)) size_t fwrite(const void *buffer, size_t size, size_t count, FILE *file) {
  touch((uintptr_t)buffer, size * count, false);
  return libc()->fwrite(buffer, size, count, file);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
