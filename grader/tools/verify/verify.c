#include "grader/tools/verify/verify.h"

#include <string.h>

#include "common/base/memory.h"
#include "grader/judge/job.h"
#include "grader/render/terminal/feedback.h"
#include "grader/render/terminal/summary.h"
#include "grader/result/result.h"
#include "grader/tools/verify/expectation.h"

static void begin_job(Job *job, const Specimen *specimen, const Lab *lab, const Setting *setting,
                      const VerifyOptions *options) {
  job_begin(job, setting, lab, specimen->folder, specimen->file);
  job->only_task = specimen->task;
  job->tamper = specimen->tamper;
  bool should_pass = specimen->kind == SPECIMEN_SOLUTION ||
                     (specimen->kind == SPECIMEN_STATED && specimen->verdict == VERDICT_PASS);
  job->is_untimed = !options->is_timed || !should_pass;
  // What a mistake does on hardware is a matter of luck; it is the checkers that must catch it.
  if (!should_pass && specimen->kind != SPECIMEN_STARTER) build_free(&job->hardware);
}

// Grades the built job, and then the same code with further seeds for as long as all is well.
static json_t *grade_specimen(Job *job, const Specimen *specimen, Setting *setting,
                              Text *surprises) {
  const Lab *lab = job->lab;
  uint64_t first_seed = setting->seed;
  json_t *result = job_finish(job, setting);
  compare_with_expectation(specimen, result, surprises);
  for (int extra = 1; extra < specimen->seeds && surprises->length == 0; extra++) {
    setting->seed = first_seed + (uint64_t)extra;
    begin_job(job, specimen, lab, setting, &(VerifyOptions){0});
    build_free(&job->hardware); // starting a GPU takes far longer than these cases
    jobs_build(job, 1, setting);
    json_t *further = job_finish(job, setting);
    compare_with_expectation(specimen, further, surprises);
    if (surprises->length > 0) {
      text_append(surprises, "(with the seed plus %d)\n", extra);
      json_decref(result);
      result = json_incref(further);
    }
    json_decref(further);
  }
  setting->seed = first_seed;
  return result;
}

static void print_line(const Lab *lab, const Specimen *specimen, const json_t *result,
                       bool is_as_expected) {
  const Palette *palette = palette_for(stdout);
  bool is_moot =
      specimen->kind == SPECIMEN_TAMPERED && is_as_expected && verdict_at(result) == VERDICT_PASS;
  printf("%s%-4s%s %-16s %-40s %-14s %8s", is_as_expected ? palette->good : palette->bad,
         is_as_expected ? "ok" : "FAIL", palette->reset, lab->name, specimen->name,
         is_moot ? "not wrong here" : text_at(result, "verdict"),
         is_moot ? "" : points_cell(result).text);
  size_t index;
  const json_t *timing;
  json_array_foreach (json_object_get(result, "timings"), index, timing)
    printf("  %s%% of the %s", format_figure(100 * number_at(timing, "share")).text,
           text_at(timing, "ceiling"));
  printf("\n");
}

static void verify_specimen(Job *job, const Specimen *specimen, Setting *setting,
                            const VerifyOptions *options, Tally *tally) {
  const Lab *lab = job->lab;
  Text surprises = {0}, details = {0};
  json_t *result = grade_specimen(job, specimen, setting, &surprises);
  bool is_as_expected = surprises.length == 0;
  tally->passed += is_as_expected;
  tally->failed += !is_as_expected;
  print_line(lab, specimen, result, is_as_expected);
  if (!is_as_expected || options->is_verbose) {
    append_indented(&details, 5, text_string(&surprises));
    render_diagnostics(&details, result);
    render_details(&details, result, palette_for(stdout));
    puts(text_string(&details));
  }
  fflush(stdout);
  json_decref(result);
  text_free(&details);
  text_free(&surprises);
}

static void verify_specimens(const Specimens *specimens, const Lab *lab, Setting *setting,
                             const VerifyOptions *options, Tally *tally) {
  Job *jobs = allocate(specimens->count, sizeof *jobs);
  const Specimen **chosen = allocate(specimens->count, sizeof *chosen);
  size_t count = 0;
  for (size_t i = 0; i < specimens->count; i++) {
    if (options->only && !strstr(specimens->items[i].name, options->only)) continue;
    chosen[count] = &specimens->items[i];
    begin_job(&jobs[count], chosen[count], lab, setting, options);
    count++;
  }
  jobs_build(jobs, count, setting);
  for (size_t i = 0; i < count; i++) verify_specimen(&jobs[i], chosen[i], setting, options, tally);
  free(chosen);
  free(jobs);
}

void verify_lab(const Lab *lab, Setting *setting, const VerifyOptions *options, Tally *tally) {
  Specimens specimens;
  Text error = {0};
  if (specimens_find(&specimens, setting->places->kit, lab, &error)) {
    verify_specimens(&specimens, lab, setting, options, tally);
  } else {
    printf("FAIL %-16s %s\n", lab->name, text_string(&error));
    tally->failed++;
  }
  text_free(&error);
  specimens_free(&specimens);
}
