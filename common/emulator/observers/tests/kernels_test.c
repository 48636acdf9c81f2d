// Runs every case in kernels/ and compares its findings with the marks on its lines; see case.h.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "common/diag/finding_text.h"
#include "common/emulator/observers/tests/rig.h"

enum { MAX_NAME_BYTES = 80, MAX_MARKS = 4 };

typedef struct {
  uint32_t line;
  bool is_warning;
  char kind[MAX_NAME_BYTES];
  char *words, *advice; // or NULL
} Mark;

typedef struct {
  const char *file;
  char name[MAX_NAME_BYTES];
  uint32_t blocks, threads;
  Mark marks[MAX_MARKS];
  size_t mark_count;
} KernelCase;

static KernelCase *cases;
static size_t case_count;

static void read_mark(KernelCase *owner, const char *text, uint32_t line) {
  if (owner->mark_count == MAX_MARKS) abort();
  Mark *mark = &owner->marks[owner->mark_count++];
  mark->line = line;
  mark->is_warning = starts_with(text, "warning ");
  if (mark->is_warning) text += strlen("warning ");
  snprintf(mark->kind, sizeof mark->kind, "%s", text);
}

// A mark belongs to the case that it is in, or in a helper function to the next case.
static void read_cases(const char *file) {
  char *path = format_string(RIG_KERNEL_FOLDER "/%s.cu", file);
  Text source = {0};
  if (!read_file(path, SIZE_MAX, &source)) abort();
  KernelCase next = {.file = file}, *owner = &next;
  uint32_t number = 0;
  for (char *rest = source.bytes, *line; (line = strsep(&rest, "\n"));) {
    number++;
    if (starts_with(line, "CASE(")) {
      owner = APPEND(cases, case_count);
      *owner = next;
      next = (KernelCase){.file = file};
      char *at = line + strlen("CASE(");
      snprintf(owner->name, sizeof owner->name, "%s", strsep(&at, ","));
      owner->blocks = (uint32_t)strtoul(at, &at, 10);
      owner->threads = (uint32_t)strtoul(at + 1, NULL, 10);
      continue;
    }
    const char *mark = strstr(line, "// <- ");
    if (mark) read_mark(owner, mark + strlen("// <- "), number);
    const char *words = strstr(line, "// says: ");
    if (words) owner->marks[owner->mark_count - 1].words = copy_string(words + strlen("// says: "));
    const char *advice = strstr(line, "// advises: ");
    if (advice)
      owner->marks[owner->mark_count - 1].advice = copy_string(advice + strlen("// advises: "));
    if (line[0] == '\0' || line[0] == '}') owner = &next;
  }
  text_free(&source);
  free(path);
}

static bool matches(const Mark *mark, const Finding *finding) {
  return finding->place.line == mark->line && finding->is_warning == mark->is_warning &&
         strcmp(finding_kind_name(finding->kind), mark->kind) == 0;
}

static bool is_as_marked(const KernelCase *test, const Findings *findings) {
  for (const Mark *mark = test->marks; mark < test->marks + test->mark_count; mark++) {
    bool found = false;
    for (const Finding *item = findings->items; item < findings->items + findings->count; item++)
      found |= matches(mark, item) && (!mark->words || strstr(item->message, mark->words)) &&
               (!mark->advice || (item->remedy && strstr(item->remedy, mark->advice)));
    if (!found) return false;
  }
  for (size_t i = 0; i < findings->count; i++) {
    bool expected = false;
    for (size_t m = 0; m < test->mark_count; m++)
      expected |= matches(&test->marks[m], &findings->items[i]);
    if (!expected || !findings->items[i].remedy) return false;
  }
  return true;
}

static void run_case(void **state) {
  const KernelCase *test = *state;
  ObserverRig rig;
  rig_open(&rig, test->file);
  Fault fault = rig_launch(&rig, test->name, test->blocks, test->threads, NULL);
  rig_download(&rig);
  bool passed = is_as_marked(test, &rig.findings) && (test->mark_count || !fault.kind);
  if (!passed) {
    Text text = {0};
    findings_render(&text, &rig.findings, NULL);
    fprintf(stderr, "%s%s\n", text_string(&text), fault.message);
    text_free(&text);
  }
  rig_close(&rig);
  assert_true(passed);
}

int main(int argc, char **argv) {
  rig_find_kernels(argv[0]);
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  read_cases("memory");
  read_cases("blocks");
  read_cases("grids");
  read_cases("variables");
  read_cases("copies");
  read_cases("unwritten");
  read_cases("causes");
  struct CMUnitTest *tests = allocate(case_count, sizeof *tests);
  for (size_t i = 0; i < case_count; i++)
    tests[i] = (struct CMUnitTest){cases[i].name, run_case, .initial_state = &cases[i]};
  int failures = _cmocka_run_group_tests("kernels", tests, case_count, NULL, NULL);
  free(tests);
  return failures != 0;
}
