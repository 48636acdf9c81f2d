// Compares every instruction form with what an H200 made of the same operands (record_forms.c).
// With the path of the raw results as its argument, it also shows the cases that differ.
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "common/emulator/exec/tests/forms.h"
#include "common/emulator/exec/tests/rig.h"
#include "common/emulator/ir/floats.h"

#define RECORDING "common/emulator/exec/tests/recorded_forms.txt"

enum { MAX_FILE_BYTES = 1 << 27, MAX_CASES_SHOWN = 4 };

static Text raw_results;

// The PTX manual's bounds on the hardware's error, plus the half place by which we round.
static const struct {
  const char *prefix;
  PtxType type;
  double relative, absolute;
} error_bounds[] = {
    {"div", TYPE_F32, 0x1.4p-22, 0},       {"rcp", TYPE_F32, 0x1.8p-23, 0},
    {"sqrt", TYPE_F32, 0x1.8p-23, 0},      {"rsqrt", TYPE_F32, 0x1.cp-23, 0},
    {"sin", TYPE_F32, 0, 0x1.7p-21},       {"cos", TYPE_F32, 0, 0x1.7p-21},
    {"lg2", TYPE_F32, 0x1.4p-22, 0x1p-22}, {"ex2", TYPE_F32, 0x1.4p-22, 0},
    {"tanh", TYPE_F32, 0x1p-11, 0},        {"ex2", TYPE_F16, 0x1.9p-10, 0},
    {"ex2", TYPE_BF16, 0x1.8p-7, 0},       {"tanh", TYPE_F16, 0, 0x1.8p-11},
    {"tanh", TYPE_BF16, 0, 0x1.8p-8},      {"rsqrt.approx.f64", TYPE_F64, 0x1p-51, 0},
    {"r", TYPE_F64, 0x1p-19, 0},
};

static bool is_close(const char *name, PtxType type, uint64_t ours, uint64_t theirs) {
  PtxType half = ptx_types[type].half;
  if (half)
    return is_close(name, half, ours >> 16, theirs >> 16) &&
           is_close(name, half, ours & 0xFFFF, theirs & 0xFFFF);
  double a = float_decode(type, ours), b = float_decode(type, theirs),
         smallest = float_decode(type, 1);
  if (!isfinite(a) || !isfinite(b)) return isnan(a) ? isnan(b) : a == b;
  for (size_t i = 0; i < COUNT_OF(error_bounds); i++)
    if (error_bounds[i].type == type && starts_with(name, error_bounds[i].prefix))
      return fabs(a - b) <=
             error_bounds[i].relative * fabs(b) + error_bounds[i].absolute + smallest;
  return false;
}

static void show_case(const Form *form, const uint64_t *inputs, uint64_t ours, uint64_t theirs) {
  print_error("  %s", form->name);
  for (size_t i = 0; i < form->input_count; i++) print_error(" %" PRIx64, inputs[i]);
  print_error(": %" PRIx64 ", but the GPU gave %" PRIx64 "\n", ours, theirs);
}

static bool matches_values(const Form *form, char *line, uint64_t (*inputs)[FORM_INPUTS],
                           const uint64_t *results) {
  size_t misses = 0;
  line += strlen(form->name);
  for (size_t i = 0; i < APPROXIMATE_CASES; i++) {
    uint64_t recorded = strtoull(line, &line, 16);
    if (!is_close(form->name, form->result, results[i], recorded) && misses++ < MAX_CASES_SHOWN)
      show_case(form, inputs[i], results[i], recorded);
  }
  return !misses;
}

static bool matches_digest(const Form *form, size_t number, const char *line,
                           uint64_t (*inputs)[FORM_INPUTS], const uint64_t *results) {
  Text summary = {0};
  form_summarize(form, results, &summary);
  bool matches = strcmp(text_string(&summary), line) == 0;
  text_free(&summary);
  if (matches) return true;
  print_error("%s differs\n", form->name);
  if (raw_results.length < (number + 1) * FORM_CASES * sizeof *results) return false;
  const uint64_t *recorded = (const uint64_t *)raw_results.bytes + number * FORM_CASES;
  for (size_t i = 0, shown = 0; i < FORM_CASES && shown < MAX_CASES_SHOWN; i++) {
    if (form_comparable(form, results[i]) == form_comparable(form, recorded[i])) continue;
    show_case(form, inputs[i], results[i], recorded[i]);
    shown++;
  }
  return false;
}

static void every_form_gives_the_recorded_results(void **state) {
  (void)state;
  size_t count, failures = 0;
  Form *forms = forms_create(&count);
  Text ptx = {0}, recording = {0};
  assert_true(read_file(RECORDING, MAX_FILE_BYTES, &recording));
  text_append(&ptx, "%s", FORMS_HEADER);
  for (size_t i = 0; i < count; i++) form_write_kernel(&forms[i], i, &ptx);
  LaunchRig rig = rig_load(ptx.bytes, ptx.length);
  assert_string_equal(text_string(&rig.error), "");
  Allocation *in = address_space_allocate(rig.memory, ALLOCATION_DEVICE,
                                          sizeof(uint64_t[FORM_CASES][FORM_INPUTS]), NULL);
  Allocation *out =
      address_space_allocate(rig.memory, ALLOCATION_DEVICE, sizeof(uint64_t[FORM_CASES]), NULL);
  uint64_t(*inputs)[FORM_INPUTS] = (void *)in->bytes, *results = (void *)out->bytes;

  char *rest = recording.bytes;
  for (size_t i = 0; i < count; i++) {
    char *line = rest, *name = format_string("form_%zu", i);
    assert_true(starts_with(line, forms[i].name));
    rest += strcspn(line, "\n");
    *rest++ = 0;
    form_make_inputs(&forms[i], inputs);
    memset(results, 0, out->size);
    LaunchResult result =
        launch_run(&(Launch){.kernel = module_kernel(rig.module, name, &rig.error),
                             .grid = {FORM_CASES / FORM_BLOCK_THREADS, 1, 1},
                             .block = {FORM_BLOCK_THREADS, 1, 1},
                             .parameters = (uint64_t[]){in->address, out->address},
                             .memory = rig.memory,
                             .max_workers = 1});
    if (result.fault.kind) print_error("%s: %s\n", forms[i].name, result.fault.message);
    failures += result.fault.kind ||
                !(forms[i].is_approximate ? matches_values(&forms[i], line, inputs, results)
                                          : matches_digest(&forms[i], i, line, inputs, results));
    free(name);
  }
  assert_string_equal(rest, "");
  rig_free(&rig);
  text_free(&ptx);
  text_free(&recording);
  forms_free(forms, count);
  assert_int_equal(failures, 0);
}

int main(int argc, char **argv) {
  if (argc > 1 && !read_file(argv[1], MAX_FILE_BYTES, &raw_results)) perror(argv[1]);
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_form_gives_the_recorded_results)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
