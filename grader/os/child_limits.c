#include "grader/os/child_limits.h"

#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/base/io.h"

bool has_too_many_threads(const ChildLimits *limits, pid_t pid) {
  enum { OWN_LINKS = 2 }; // a folder has these, and one for each folder in it
  if (!limits->max_threads) return false;
  char *threads = format_string("/proc/%d/task", (int)pid);
  struct stat status;
  bool has_too_many =
      stat(threads, &status) == 0 && status.st_nlink > limits->max_threads + OWN_LINKS;
  free(threads);
  return has_too_many;
}

bool has_too_many_files(const ChildLimits *limits) {
  if (!limits->folder) return false;
  FTS *walk = fts_open((char *[]){(char *)limits->folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
  if (!walk) return false;
  size_t files = 0, bytes = 0;
  for (FTSENT *entry; files <= limits->max_files && (entry = fts_read(walk));) {
    files += entry->fts_level > 0 && entry->fts_info != FTS_DP;
    if (entry->fts_info == FTS_F) bytes += (size_t)entry->fts_statp->st_size;
  }
  fts_close(walk);
  return files > limits->max_files || bytes >= limits->max_file_bytes;
}

pid_t first_descendant(pid_t pid, int generations) {
  enum { MAX_BYTES = 1 << 16 };
  if (generations == 0) return pid;
  char *path = format_string("/proc/%d/task/%d/children", (int)pid, (int)pid);
  Text children = {0};
  read_file(path, MAX_BYTES, &children);
  pid_t first = (pid_t)strtol(text_string(&children), NULL, 10);
  text_free(&children);
  free(path);
  return first > 0 ? first_descendant(first, generations - 1) : pid;
}
