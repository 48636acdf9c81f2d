#include "grader/os/errors.h"

#include <stdio.h>

#include "common/base/exit_status.h"

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list arguments) {
  fflush(stdout);
  fputs("gpulab: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
}

int usage_error(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  complain(format, arguments);
  va_end(arguments);
  return EXIT_USAGE;
}

int fault_error(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  complain(format, arguments);
  va_end(arguments);
  return EXIT_FAULT;
}
