#include "grader/os/usage.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/os/string_list.h"

// A file that is missing, as some are in containers, reads as empty. The caller frees the result.
static char *read_kernel_file(const char *path) {
  enum { MAX_BYTES = 1 << 20 };
  Text contents = {0};
  read_file(path, MAX_BYTES, &contents);
  return text_release(&contents);
}

// The number that follows `label` in the file, or zero.
static size_t number_after(const char *path, const char *label) {
  char *contents = read_kernel_file(path);
  const char *found = strstr(contents, label);
  size_t number = found ? strtoull(found + strlen(label), NULL, 10) : 0;
  free(contents);
  return number;
}

size_t resident_bytes(pid_t pid) {
  enum { MAX_PROCESSES = 256 };
  StringList family = {0};
  list_add_format(&family, "%d", (int)pid);
  size_t pages = 0;
  for (size_t i = 0; i < family.count && i < MAX_PROCESSES; i++) {
    char *sizes_path = format_string("/proc/%s/statm", family.items[i]);
    char *children_path =
        format_string("/proc/%s/task/%s/children", family.items[i], family.items[i]);
    char *children = read_kernel_file(children_path);
    pages += number_after(sizes_path, " "); // the second field
    list_add_words(&family, children);
    free(children);
    free(children_path);
    free(sizes_path);
  }
  list_free(&family);
  return pages * (size_t)sysconf(_SC_PAGESIZE);
}

double processor_seconds(pid_t pid) {
  clockid_t clock;
  struct timespec used;
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0) return 0;
  return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

size_t available_memory_bytes(void) {
  const size_t bounds[] = {number_after("/proc/meminfo", "MemAvailable:") * 1024,
                           number_after("/sys/fs/cgroup/memory.max", ""),
                           number_after("/sys/fs/cgroup/memory/memory.limit_in_bytes", "")};
  size_t least = SIZE_MAX;
  for (size_t i = 0; i < COUNT_OF(bounds); i++)
    if (bounds[i] > 0 && bounds[i] < least) least = bounds[i];
  return least;
}

char *processor_name(void) {
  char *description = read_kernel_file("/proc/cpuinfo");
  const char *line = strstr(description, "model name");
  const char *colon = line ? strstr(line, ": ") : NULL;
  char *name = colon ? format_string("%.*s", (int)strcspn(colon + 2, "\n"), colon + 2)
                     : copy_string("unnamed processor");
  free(description);
  return name;
}
