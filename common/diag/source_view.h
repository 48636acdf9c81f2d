// How a place in the student's code is named and quoted.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/base/clean_text.h"

// A program can claim any file name with #line, so a grader must set `directory`: only files
// inside it are then quoted. A NULL view, as `gpulab run` uses, quotes any file.
typedef struct {
  const char *directory;   // where the sources can be read now
  const char *compiled_in; // where the compiler saw them, if that was elsewhere (a sandbox)
  const char *shown_as;    // printed in place of the directory; NULL prints the bare name
} SourceView;

// The file's name as printed: relative to the view's directory, or else to the current one.
void source_append_name(Text *text, const char *file, const SourceView *view);

// FILE:LINE.
void source_append_place(Text *text, const char *file, uint32_t line, const SourceView *view);

// "   12 | the line\n", or nothing if it cannot be read.
void source_append_quote(Text *text, const char *file, uint32_t line, const SourceView *view);
