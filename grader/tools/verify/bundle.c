#include "grader/tools/verify/bundle.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/io.h"
#include "grader/lab/submission.h"
#include "grader/os/files.h"

static StringList entries_of(const Lab *lab) {
  char *path = path_join(lab->folder, lab->header);
  Text header = {0};
  read_file(path, MAX_SOURCE_BYTES, &header);
  StringList entries = {0};
  for (const char *at = text_string(&header); (at = strstr(at, "\nENTRY")); at++) {
    const char *name = at + strcspn(at, "(");
    name += strspn(name, "( ");
    list_add_format(&entries, "%.*s", (int)strcspn(name, ", )"), name);
  }
  text_free(&header);
  free(path);
  return entries;
}

static void append_lines(Text *text, const char *source, bool includes) {
  while (*source) {
    size_t length = strcspn(source, "\n");
    if (starts_with(source, "#include") == includes)
      text_append(text, "%.*s\n", (int)length, source);
    source += length + (source[length] == '\n');
  }
}

char *bundle_mutants(const Lab *lab, const Mutant *mutants, size_t count) {
  StringList entries = entries_of(lab);
  Text bundle = {0};
  append_lines(&bundle, mutants[0].source, true);
  // Under its own name, a call from one function to another could also mean the header's.
  for (size_t i = 0; i < entries.count; i++)
    text_append(&bundle, "#define %s %s_mutant\n", entries.items[i], entries.items[i]);
  for (size_t i = 0; i < count; i++) {
    text_append(&bundle, "namespace version_%zu {\n", i);
    append_lines(&bundle, mutants[i].source, false);
    text_append(&bundle, "}\n");
  }
  for (size_t i = 0; i < entries.count; i++) {
    const char *entry = entries.items[i];
    text_append(&bundle, "decltype(&version_0::%s) %s_versions[] = {", entry, entry);
    for (size_t j = 0; j < count; j++) text_append(&bundle, "version_%zu::%s, ", j, entry);
    text_append(&bundle, "};\n");
  }
  list_free(&entries);
  return text_release(&bundle);
}
