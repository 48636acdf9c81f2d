// A system call that is given device memory, or a page that the host is kept out of, just fails,
// and few programs look. These definitions first touch the buffer as host code would, so that a
// mistake is reported and an innocent page is opened. They are weak, as the clocks' are.
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/emulator/abi/addresses.h"

enum { SMALLEST_PAGE_BYTES = 4096 };

static void touch(uintptr_t start, size_t bytes, bool writes) {
  if (!is_device_address(start)) return;
  for (uintptr_t at = start; at - start < bytes; at = (at | (SMALLEST_PAGE_BYTES - 1)) + 1) {
    if (writes)
      __atomic_fetch_or((volatile char *)at, 0, __ATOMIC_RELAXED);
    else
      (void)*(volatile const char *)at;
  }
}

static void *library_function(void *_Atomic *found, const char *name) {
  if (!*found) *found = dlsym(RTLD_NEXT, name);
  return *found;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
__attribute__((weak)) ssize_t read(int descriptor, void *buffer, size_t bytes) {
  static void *_Atomic found;
  touch((uintptr_t)buffer, bytes, true);
  return ((typeof(&read))library_function(&found, __func__))(descriptor, buffer, bytes);
}

__attribute__((weak)) ssize_t write(int descriptor, const void *buffer, size_t bytes) {
  static void *_Atomic found;
  touch((uintptr_t)buffer, bytes, false);
  return ((typeof(&write))library_function(&found, __func__))(descriptor, buffer, bytes);
}

// C++ file streams write through this.
__attribute__((weak)) ssize_t writev(int descriptor, const struct iovec *parts, int count) {
  static void *_Atomic found;
  for (int i = 0; i < count; i++) touch((uintptr_t)parts[i].iov_base, parts[i].iov_len, false);
  return ((typeof(&writev))library_function(&found, __func__))(descriptor, parts, count);
}

__attribute__((weak)) size_t fread(void *buffer, size_t size, size_t count, FILE *file) {
  static void *_Atomic found;
  touch((uintptr_t)buffer, size * count, true);
  return ((typeof(&fread))library_function(&found, __func__))(buffer, size, count, file);
}

__attribute__((weak)) size_t fwrite(const void *buffer, size_t size, size_t count, FILE *file) {
  static void *_Atomic found;
  touch((uintptr_t)buffer, size * count, false);
  return ((typeof(&fwrite))library_function(&found, __func__))(buffer, size, count, file);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
