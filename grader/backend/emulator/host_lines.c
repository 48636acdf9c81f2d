#include "grader/backend/emulator/host_lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/diag/student_code.h"
#include "grader/os/sandbox/sandbox.h"

enum { ADDR2LINE_SECONDS = 30, ADDR2LINE_BYTES = 1 << 30, ADDR2LINE_OUTPUT_BYTES = 32 << 20 };

bool parse_student_place(const char *text, Place *place) {
  const char *end = text + strcspn(text, "\n"), *colon = text;
  while (colon < end && !(colon[0] == ':' && isdigit((unsigned char)colon[1]))) colon++;
  uint32_t line = colon < end ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;
  if (line == 0) return false;
  char *file = format_string("%.*s", (int)(colon - text), text);
  if (!is_student_file(file)) {
    free(file);
    return false;
  }
  place->file = file;
  place->line = line;
  return true;
}

static const Place *find_site(const HostLines *lines, uint32_t site) {
  for (size_t i = 0; i < lines->count; i++)
    if (lines->places[i].host_site == site) return &lines->places[i];
  return NULL;
}

// For each address, addr2line prints it and then its places, from the innermost inlined call out.
// Address 0 was put before each stack, to mark its start.
static void read_places(const char *output, Place *places, size_t count) {
  size_t stacks_begun = 0;
  for (const char *line = output; *line; line += strcspn(line, "\n"), line += *line == '\n') {
    if (starts_with(line, "0x"))
      stacks_begun += strtoull(line, NULL, 16) == 0;
    else if (stacks_begun > 0 && stacks_begun <= count && !places[stacks_begun - 1].file)
      parse_student_place(line, &places[stacks_begun - 1]);
  }
}

void host_lines_learn(HostLines *lines, const json_t *stacks) {
  ChildOptions options = {.max_memory_bytes = ADDR2LINE_BYTES,
                          .max_output_bytes = ADDR2LINE_OUTPUT_BYTES};
  list_add_words(&options.arguments, "addr2line --addresses --inlines --exe");
  list_add(&options.arguments, lines->program);
  size_t first_new = lines->count;
  const char *key;
  json_t *frames;
  json_object_foreach ((json_t *)stacks, key, frames) {
    uint32_t site = (uint32_t)strtoul(key, NULL, 10);
    if (find_site(lines, site)) continue;
    *APPEND(lines->places, lines->count) = place_on_host(site);
    list_add(&options.arguments, "0");
    for (size_t i = 0; i < json_array_size(frames); i++)
      list_add_format(&options.arguments, "%llx", json_integer_value(json_array_get(frames, i)));
  }
  Child child = {0};
  if (lines->count > first_new &&
      sandbox_start(lines->sandbox, CONFINED_PROGRAM, false, lines->scratch, &child, &options)) {
    child_wait(&child, -1, ADDR2LINE_SECONDS);
    read_places(text_string(&child.output), lines->places + first_new, lines->count - first_new);
  }
  child_free(&child);
  child_options_free(&options);
}

static void fill_in_place(Place *place, void *lines) {
  const Place *known = place->file ? NULL : find_site(lines, place->host_site);
  if (known) *place = place_copy(*known);
}

void host_lines_fill_in(const HostLines *lines, Findings *findings) {
  findings_visit_places(findings, fill_in_place, (void *)lines);
}

void host_lines_free(HostLines *lines) {
  for (size_t i = 0; i < lines->count; i++) free(lines->places[i].file);
  free(lines->places);
  free(lines->program);
}
