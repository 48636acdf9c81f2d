#include "common/diag/source_view.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/io.h"
#include "common/base/memory.h"

enum { MAX_SOURCE_BYTES = 4 << 20, MAX_QUOTED_BYTES = 160 };

static const char *name_in_view(const char *file, const SourceView *view) {
  const char *name = path_below(file, view->compiled_in);
  if (!name) name = path_below(file, view->directory);
  return name || file[0] == '/' ? name : file;
}

void source_append_name(Text *text, const char *file, const SourceView *view) {
  char here[PATH_MAX];
  const char *name = view ? name_in_view(file, view) : NULL;
  if (name && view->shown_as) {
    source_append_clean(text, view->shown_as);
    text_append(text, "/");
  }
  if (!name) name = path_below(file, getcwd(here, sizeof here));
  source_append_clean(text, name ? name : file);
}

void source_append_place(Text *text, const char *file, uint32_t line, const SourceView *view) {
  source_append_name(text, file, view);
  text_append(text, ":%u", line);
}

// Where to read `file`, or NULL if the view does not allow it. The caller frees the result.
static char *readable_path(const char *file, const SourceView *view) {
  if (!view) return copy_string(file);
  const char *name = name_in_view(file, view);
  if (!name || !view->directory) return NULL;
  char *joined = format_string("%s/%s", view->directory, name);
  char *path = realpath(joined, NULL), *directory = realpath(view->directory, NULL);
  if (path && !path_below(path, directory)) {
    free(path);
    path = NULL;
  }
  free(directory);
  free(joined);
  return path;
}

static void append_line(Text *text, const char *source, uint32_t line) {
  for (uint32_t at = 1; source && at < line; at++) {
    source = strchr(source, '\n');
    if (source) source++;
  }
  if (!source) return;
  source += strspn(source, " \t");
  size_t length = strcspn(source, "\r\n");
  if (length == 0) return;
  bool is_cut = length > MAX_QUOTED_BYTES;
  char *quoted = format_string("%.*s", is_cut ? MAX_QUOTED_BYTES : (int)length, source);
  text_append(text, "%5u | ", line);
  source_append_clean(text, quoted);
  text_append(text, "%s\n", is_cut ? "..." : "");
  free(quoted);
}

void source_append_quote(Text *text, const char *file, uint32_t line, const SourceView *view) {
  char *path = line ? readable_path(file, view) : NULL;
  Text source = {0};
  if (path && read_file(path, MAX_SOURCE_BYTES, &source))
    append_line(text, text_string(&source), line);
  text_free(&source);
  free(path);
}
