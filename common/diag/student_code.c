#include "common/diag/student_code.h"

#include <string.h>

#include "common/base/memory.h"

bool is_student_file(const char *file) {
  // nvcc reaches its headers by way of its own folder. The others are where toolkits are installed.
  static const char *const header_marks[] = {
      "/bin/../",       "/targets/",     "/include/c++/",    "/include/crt/",
      "/include/cccl/", "/include/cub/", "/include/thrust/", "/common/include/gpulab"};
  static const char *const system_folders[] = {"/usr/include/", "/usr/lib/", "/usr/local/cuda"};
  if (!file[0] || file[0] == '?' || strstr(file, "tmpxft_")) return false;
  if (!strstr(file, "/include/")) return true;
  for (size_t i = 0; i < COUNT_OF(header_marks); i++)
    if (strstr(file, header_marks[i])) return false;
  for (size_t i = 0; i < COUNT_OF(system_folders); i++)
    if (starts_with(file, system_folders[i])) return false;
  return true;
}

Place student_place(const SourcePosition *location) {
  while (location->inlined_at && (location->line == 0 || !is_student_file(location->file)))
    location = location->inlined_at;
  return (Place){.file = location->line ? (char *)location->file : NULL, .line = location->line};
}
