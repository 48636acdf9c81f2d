#include "grader/backend/runner/sanitizer_reports.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

static const char ASAN[] = "ERROR: AddressSanitizer: ", UBSAN[] = ": runtime error: ",
                  COMPUTE[] = "========= ";

typedef struct {
  const char *tool, *phrase;
  FindingKind kind;
  const char *message; // NULL keeps the tool's own words
} ReportPattern;

// The first that matches counts.
static const ReportPattern PATTERNS[] = {
    {ASAN, "use-after-free", FINDING_USE_AFTER_FREE, "host code uses memory that was freed"},
    {ASAN, "double-free", FINDING_USE_AFTER_FREE, "host code frees the same memory twice"},
    {ASAN, "use-after-poison", FINDING_OUT_OF_BOUNDS,
     "host code reaches outside an array that it was given"},
    {ASAN, "use-after-", FINDING_USE_AFTER_FREE, "host code uses a variable whose life has ended"},
    {ASAN, "-buffer-", FINDING_OUT_OF_BOUNDS, "host code reaches outside an array"},
    {ASAN, "unknown-crash", FINDING_OUT_OF_BOUNDS, "host code reaches outside an array"},
    {ASAN, "SEGV", FINDING_OUT_OF_BOUNDS, "host code uses a pointer that points at nothing"},
    {ASAN, "stack-overflow", FINDING_OUT_OF_BOUNDS,
     "host code runs out of stack: look for endless recursion or a huge local array"},
    {ASAN, "", FINDING_UNDEFINED_BEHAVIOR, NULL},
    {UBSAN, "misaligned", FINDING_MISALIGNED, NULL},
    {UBSAN, "out of bounds", FINDING_OUT_OF_BOUNDS, NULL},
    {UBSAN, "insufficient space", FINDING_OUT_OF_BOUNDS, NULL},
    {UBSAN, "null pointer of type", FINDING_OUT_OF_BOUNDS, NULL},
    {UBSAN, "", FINDING_UNDEFINED_BEHAVIOR, NULL},
    {COMPUTE, "Invalid __", FINDING_OUT_OF_BOUNDS, NULL},
    {COMPUTE, "Race reported", FINDING_RACE, "compute-sanitizer reports a race in shared memory"},
};

static const ReportPattern *match(const char *line) {
  for (size_t i = 0; i < COUNT_OF(PATTERNS); i++) {
    const char *marker = strstr(line, PATTERNS[i].tool);
    if (marker && strstr(marker, PATTERNS[i].phrase)) return &PATTERNS[i];
  }
  return NULL;
}

// The caller frees the place's file.
static Place first_place(const char *report, const char *source_folder) {
  const char *path = strstr(report, source_folder);
  if (!path) return (Place){0};
  size_t length = strlen(source_folder);
  length += strcspn(path + length, ":\n");
  unsigned long line = path[length] == ':' ? strtoul(path + length + 1, NULL, 10) : 0;
  return (Place){.file = format_string("%.*s", (int)length, path), .line = (uint32_t)line};
}

static void add_finding(const ReportPattern *pattern, const char *line, const char *report,
                        const char *source_folder, Findings *findings) {
  // UBSan's report is one line; the others go on with a stack.
  Place place = first_place(pattern->tool == UBSAN ? line : report, source_folder);
  const char *own_words = strstr(line, pattern->tool) + strlen(pattern->tool);
  findings_add(findings, finding_make(pattern->kind, place, "%s",
                                      pattern->message ? pattern->message : own_words));
  free(place.file);
}

static bool opens_asan_report(const char *line) {
  return starts_with(line, "AddressSanitizer:") || starts_with(line, "=================");
}

size_t read_sanitizer_reports(const char *output, const char *source_folder, Findings *findings) {
  size_t own_bytes = strlen(output);
  for (const char *at = output; *at;) {
    size_t length = strcspn(at, "\n"), offset = (size_t)(at - output);
    char *line = format_string("%.*s", (int)length, at);
    const ReportPattern *pattern = match(line);
    if (pattern) add_finding(pattern, line, at, source_folder, findings);
    bool is_report = pattern || opens_asan_report(line);
    if (is_report && offset < own_bytes && (pattern || strstr(at, ASAN))) own_bytes = offset;
    free(line);
    at += length + (at[length] == '\n');
  }
  return own_bytes;
}
