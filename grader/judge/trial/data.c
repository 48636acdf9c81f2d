// The files that a check reads.
#include "common/check/data.h"

#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/judge/trial/trial.h"
#include "grader/os/files.h"

enum { MAX_DATA_BYTES = 1 << 30 };

static char *path_of(const Trial *trial, const char *name) {
  const Lab *lab = trial->subject.lab;
  char *hidden = path_join(lab->hidden_folder, name);
  if (trial->pass.is_hidden && path_exists(hidden)) return hidden;
  free(hidden);
  return path_join(lab->folder, name);
}

FileContents case_read_file(Trial *trial, const char *name) {
  char *path = path_of(trial, name);
  Text contents = {0};
  FileContents file = {"", 0};
  if (read_file(path, MAX_DATA_BYTES, &contents)) {
    char *copy = case_scratch(trial, contents.length + 1, 1);
    file = (FileContents){memcpy(copy, text_string(&contents), contents.length), contents.length};
  } else {
    trial_fail(trial, VERDICT_FAULT, "check.c cannot read %s: %s.", path, strerror(errno));
  }
  text_free(&contents);
  free(path);
  return file;
}

Image case_read_image(Trial *trial, const char *name, size_t channels) {
  static const png_uint_32 FORMATS[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                        PNG_FORMAT_RGBA};
  FileContents file = case_read_file(trial, name);
  png_image png = {.version = PNG_IMAGE_VERSION, .message = "an image has 1 to 4 channels"};
  if (channels >= 1 && channels <= COUNT_OF(FORMATS) &&
      png_image_begin_read_from_memory(&png, file.bytes, file.count)) {
    png.format = FORMATS[channels - 1];
    uint8_t *pixels = case_scratch(trial, (size_t)png.height * png.width, channels);
    if (png_image_finish_read(&png, NULL, pixels, 0, NULL))
      return (Image){pixels, png.height, png.width};
  }
  trial_fail(trial, VERDICT_FAULT, "check.c cannot read %s as a PNG image: %s.", name, png.message);
  return (Image){case_scratch(trial, 1, 1), 0, 0};
}
