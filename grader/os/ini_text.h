// Settings as people type them: indented, quoted, commented, or pasted from a web page.
#pragma once

#include "common/base/text.h"

typedef struct {
  const char *section, *name, *value;
  bool continues; // the value of the line before
} IniEntry;

typedef struct {
  // Tells an indented key from more of the value above it.
  bool (*starts_key)(const char *line);

  // Anything that it adds to `cause` ends the reading.
  void (*take)(void *context, const IniEntry *entry, Text *cause);
} IniDialect;

// Returns 0, or the number of the first bad line with what is wrong in `cause`.
int ini_text_read(const char *text, const IniDialect *dialect, void *context, Text *cause);
