#include "grader/os/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/io.h"
#include "grader/os/files.h"

enum { MAX_EARLIER_BYTES = 256 << 20 };

static bool is_input(const OutputFile *output) {
  for (size_t i = 0; output->inputs && i < output->inputs->count; i++)
    if (is_same_file(output->inputs->items[i], output->path)) return true;
  return false;
}

// Such as /dev/stdout, wherever that leads. Writing to a stream adds to it, and replaces nothing.
static bool is_stream(const char *path, const struct stat *file) {
  return S_ISCHR(file->st_mode) || S_ISFIFO(file->st_mode) || is_same_file(path, "/dev/stdout") ||
         is_same_file(path, "/dev/stderr");
}

// An empty file, as mktemp makes, has nothing to lose.
static bool is_replaceable(const OutputFile *output) {
  Text earlier = {0};
  bool is_ours = read_file(output->path, MAX_EARLIER_BYTES, &earlier) &&
                 (earlier.length == 0 || output->is_earlier_output(text_string(&earlier)));
  text_free(&earlier);
  return is_ours;
}

bool output_is_allowed(const OutputFile *output, Text *error) {
  const char *path = output->path;
  struct stat file;
  if (!path_exists(path)) return true;
  if (stat(path, &file) != 0)
    text_append(error, "%s is a link that leads nowhere", path);
  else if (S_ISDIR(file.st_mode))
    text_append(error, "%s is a folder", path);
  else if (S_ISREG(file.st_mode) && is_input(output))
    text_append(error, "%s is one of this command's inputs", path);
  else if (!is_stream(path, &file) && !is_replaceable(output))
    text_append(error, "%s is there already, and is not %s that gpulab wrote", path, output->noun);
  else
    return true;
  text_append(error, "; name another file");
  return false;
}

static bool append_to_stream(const char *path, const Text *text) {
  fflush(stdout);
  int stream = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (stream < 0) return false;
  bool is_written = write_exactly(stream, text_string(text), text->length) || errno == EPIPE;
  // Our own next lines must follow it, if the stream is a file.
  if (is_same_file(path, "/dev/stdout")) lseek(STDOUT_FILENO, 0, SEEK_END);
  if (is_same_file(path, "/dev/stderr")) lseek(STDERR_FILENO, 0, SEEK_END);
  return close(stream) == 0 && is_written;
}

bool output_write(const OutputFile *output, const Text *text, Text *error) {
  if (!output_is_allowed(output, error)) return false;
  struct stat file;
  bool exists = stat(output->path, &file) == 0;
  mode_t mode = output->is_private ? 0600 : exists ? file.st_mode & 0666 : 0666;
  char *target = realpath(output->path, NULL); // a link to the earlier output stays a link
  bool is_written = exists && is_stream(output->path, &file)
                        ? append_to_stream(output->path, text)
                        : replace_file_with_mode(target ? target : output->path, text_string(text),
                                                 text->length, mode);
  if (!is_written) text_append(error, "cannot write %s: %s", output->path, strerror(errno));
  free(target);
  return is_written;
}
