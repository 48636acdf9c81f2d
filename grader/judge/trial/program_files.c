#include "grader/judge/trial/program_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "grader/judge/trial/elements.h"
#include "grader/os/files.h"

enum { MAX_FREE_FORM_BYTES = 64 << 20 };

static void write_one(Trial *trial, Buffer *buffer, Request *request) {
  char *path = path_join(trial->runner.folder, buffer->name);
  buffer->after = buffer->before;
  request->reads_stdin |= strcmp(buffer->name, "stdin") == 0;
  request->keeps_stdout |= strcmp(buffer->name, "stdout") == 0;
  if (buffer->location != IN_FILE || !is_plain_path(buffer->name) || strchr(buffer->name, '/'))
    trial_fail(trial, VERDICT_FAULT,
               "check.c runs a program, so %s must be IN_FILE, and a plain file name.",
               buffer->name);
  // The program may run as another user, and may have to change the file.
  else if (!starts_poisoned(buffer) &&
           (!create_file(path, buffer->before, buffer_bytes(buffer), 0666) ||
            chmod(path, 0666) != 0))
    trial_fail(trial, VERDICT_FAULT, "Cannot write %s: %s.", path, strerror(errno));
  free(path);
}

bool program_files_write(Trial *trial, Request *request) {
  for (size_t i = 0; i < trial->current.buffer_count; i++)
    write_one(trial, &trial->current.buffers[i], request);
  return !trial_has_failed(trial);
}

static void take_contents(Trial *trial, Buffer *buffer, int file, size_t bytes) {
  if (buffer->is_free_form) {
    buffer->count = bytes / buffer_stride(buffer);
    buffer->before = case_scratch(trial, bytes, 1);
    fill_with_poison(buffer->before, bytes);
  }
  char *contents =
      case_scratch(trial, bytes + 1, 1); // with a zero after it, so that text is a string
  buffer->after = contents;
  if (pread(file, contents, bytes, 0) != (ssize_t)bytes)
    trial_fail(trial, VERDICT_FAULT, "Cannot read %s: %s.", buffer->name, strerror(errno));
}

// A link could lead to a file that only the grader may read, and a pipe would never end.
static void read_one(Trial *trial, Buffer *buffer) {
  char *path = path_join(trial->runner.folder, buffer->name);
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  struct stat status = {0};
  if (file < 0 || fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink != 1)
    case_fail(trial, "The program did not write the file %s.", buffer->name);
  else if (buffer->is_free_form && status.st_size > MAX_FREE_FORM_BYTES)
    case_fail(trial, "%s has more than %d MiB.", buffer->name, MAX_FREE_FORM_BYTES >> 20);
  else if (!buffer->is_free_form && (size_t)status.st_size != buffer_bytes(buffer))
    case_fail(trial, "%s has %zu bytes, but should have %zu.", buffer->name, (size_t)status.st_size,
              buffer_bytes(buffer));
  else
    take_contents(trial, buffer, file, (size_t)status.st_size);
  if (file >= 0) close(file);
  free(path);
}

void program_files_read(Trial *trial) {
  for (size_t i = 0; i < trial->current.buffer_count && !trial_has_failed(trial); i++)
    if (is_output(&trial->current.buffers[i])) read_one(trial, &trial->current.buffers[i]);
}
