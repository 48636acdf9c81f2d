#include "grader/backend/runner/sanitizer_reports.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/backend/emulator/host_lines.h"

static const char ASAN[] = "ERROR: AddressSanitizer: ", UBSAN[] = ": runtime error: ",
                  TSAN[] = "WARNING: ThreadSanitizer: ", COMPUTE[] = "========= ";

// They go on after an error, so that the outputs can still be judged.
void add_sanitizer_options(StringList *environment, const char *more) {
  list_add_format(environment,
                  "ASAN_OPTIONS=halt_on_error=0:abort_on_error=1:detect_leaks=0:"
                  "allocator_may_return_null=1:print_legend=0:color=never:"
                  "verify_asan_link_order=0:protect_shadow_gap=0%s",
                  more);
  list_add_format(environment, "UBSAN_OPTIONS=color=never%s", more);
  list_add_format(environment,
                  "TSAN_OPTIONS=ignore_noninstrumented_modules=1:exitcode=0:report_thread_leaks=0:"
                  "report_mutex_bugs=0:report_signal_unsafe=0:detect_deadlocks=0:atexit_sleep_ms=0:"
                  "allocator_may_return_null=1:color=never%s",
                  more);
}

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
    {TSAN, "data race", FINDING_RACE,
     "one thread uses a variable here, and another at " OTHER_PLACE
     ", with no order between them, and at least one writes it"},
    {TSAN, "use-after-free", FINDING_USE_AFTER_FREE, "host code uses memory that was freed"},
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

// A frame is "#0 ... FUNCTION /FILE:LINE"; UBSan starts its line with the place.
static Place first_student_place(const char *report) {
  Place place = {0};
  char *lines = copy_string(report), *rest = lines;
  for (char *line; !place.file && (line = strsep(&rest, "\n"));) {
    const char *path = strstr(line, UBSAN) ? line : strstr(line, " /");
    if (path && !strstr(path, "/libsanitizer/")) parse_student_place(path + (*path == ' '), &place);
  }
  free(lines);
  return place;
}

// The caller frees the place's file.
static Place first_place(const char *report, const char *source_folder) {
  if (report && !source_folder) return first_student_place(report);
  const char *path = report ? strstr(report, source_folder) : NULL;
  if (!path) return (Place){0};
  size_t length = strlen(source_folder);
  length += strcspn(path + length, ":\n");
  unsigned long line = path[length] == ':' ? strtoul(path + length + 1, NULL, 10) : 0;
  return (Place){.file = format_string("%.*s", (int)length, path), .line = (uint32_t)line};
}

static void explain_race(Finding *finding, const char *report, const char *source_folder) {
  Place other = first_place(strstr(report, "  Previous "), source_folder);
  finding_set_other(finding, other);
  free(other.file);
  finding_set_remedy(
      finding, "%s",
      strstr(report, "Location is stack")
          ? "A variable that is declared outside a parallel region is shared by its "
            "threads. Declare a temporary inside the region, and give a total a "
            "reduction clause."
          : "Give each thread elements of its own. For one that they all update, use a "
            "reduction clause or `#pragma omp atomic`.");
}

static void explain_invalid_access(Finding *finding, const char *report,
                                   const char *source_folder) {
  const char *allocation = strstr(report, "allocated by thread");
  Place place = first_place(allocation, source_folder);
  if (place.file) finding_add_note(finding, place, "the array was allocated here");
  free(place.file);
  const char *copy = strstr(report, " in cudaMemcpy");
  if (finding->kind == FINDING_OUT_OF_BOUNDS && copy && (!allocation || copy < allocation))
    finding_set_remedy(finding,
                       "The copy is longer than the host's array. Its size is in bytes, and "
                       "must fit both sides.");
}

static void add_finding(const ReportPattern *pattern, const char *line, const char *rest,
                        const char *source_folder, Findings *findings) {
  // UBSan's report is one line; the others go on with stacks.
  const char *end = pattern->tool == UBSAN ? rest + strlen(line) : strstr(rest, "\nSUMMARY: ");
  char *report = format_string("%.*s", (int)(end ? (size_t)(end - rest) : strlen(rest)), rest);
  Place place = first_place(report, source_folder);
  // A library's header is its makers' affair. Thrust, for one, binds references to null pointers.
  if (pattern->tool == UBSAN && !place.file) {
    free(report);
    return;
  }
  const char *own_words = strstr(line, pattern->tool) + strlen(pattern->tool);
  Finding finding =
      finding_make(pattern->kind, place, "%s", pattern->message ? pattern->message : own_words);
  if (pattern->tool == TSAN && pattern->kind == FINDING_RACE)
    explain_race(&finding, report, source_folder);
  if (pattern->tool == ASAN) explain_invalid_access(&finding, report, source_folder);
  if (strstr(own_words, "signed integer overflow"))
    finding_set_remedy(&finding, "Compute it in a wider type, as in (size_t)rows * columns, or in "
                                 "an unsigned one if it is meant to wrap round.");
  findings_add(findings, finding);
  free(place.file);
  free(report);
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
    if (is_report && offset < own_bytes && (pattern || strstr(at, ASAN) || strstr(at, TSAN)))
      own_bytes = offset;
    free(line);
    at += length + (at[length] == '\n');
  }
  return own_bytes;
}
