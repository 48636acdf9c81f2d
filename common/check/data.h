// For checks that take their inputs or their answers from files.
//
// A name is a path from the folder of check.c; hidden cases look in their own folder first. What is
// read is freed with the case. A file that cannot be read is the lab's fault: the result is then
// empty, and the case has failed.
#pragma once

#include "common/check/check.h"

typedef struct {
  const char *bytes; // with a zero after them, so that text is a string
  size_t count;
} FileContents;

FileContents case_read_file(Trial *trial, const char *name);

typedef struct {
  uint8_t *pixels; // row after row
  size_t rows, columns;
} Image;

// Reads a PNG file as grey, grey and alpha, RGB or RGBA: 1 to 4 `channels` of 8 bits.
Image case_read_image(Trial *trial, const char *name, size_t channels);
