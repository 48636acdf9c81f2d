// Making inputs of the timed size would take longer than all the rest of grading, and gigabytes. So
// the model runs a case that still fills the card many times over, with the L2 shrunk to match, and
// its time is scaled by the work that the check states for each size.
#include "grader/judge/estimate.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/card/rates.h"
#include "grader/judge/trial/rehearsal.h"
#include "grader/judge/trial/run.h"
#include "grader/judge/trial/timing.h"
#include "grader/os/files.h"

// The same on every machine, so that the estimate is.
enum { MODEL_ROOM = 128 << 20, LEAST_SERIAL_ROOM = 1 << 20, MOST_SERIAL_ROOM = 64 << 20 };

typedef struct {
  Subject subject;
  const Job *job;
  const LabCheck *check;
  Rehearsal full_size, serial;
} Estimator;

// Returns false with the cause in `failure`.
static bool rehearse(const Estimator *estimator, const Build *build, Rehearsal *rehearsal,
                     Text *failure) {
  Pass pass = {.backend = estimator->job->checked_on, .build = build, .rehearsal = rehearsal};
  Outcome outcome = {0};
  free(trial_run(estimator->subject, pass, "time", estimator->check->time, &outcome));
  if (outcome.verdict != VERDICT_PASS)
    text_append(failure, "%s%s%s", outcome.failing_case ? outcome.failing_case : "",
                outcome.failing_case ? ": " : "", text_string(&outcome.explanation));
  else if (rehearsal->full_size && rehearsal->case_count != rehearsal->full_size->case_count)
    text_append(failure, "The lab's check.c scores other cases at other sizes.");
  outcome_free(&outcome);
  return failure->length == 0;
}

static bool rehearse_serial(Estimator *estimator, size_t room, Text *failure) {
  rehearsal_free(&estimator->serial);
  estimator->serial =
      (Rehearsal){.kind = REHEARSE_SERIAL, .room = room, .full_size = &estimator->full_size};
  return rehearse(estimator, NULL, &estimator->serial, failure);
}

// A small case would run from the CPU's caches, and a long one keep the student waiting.
static bool wants_larger_serial_case(const Estimator *estimator) {
  const double enough_seconds = 0.02;
  if (estimator->serial.case_count == 0) return false;
  const TimingEvidence *run = &estimator->serial.cases[0].timing.run;
  return run->timing.serial_seconds > 0 && run->timing.serial_seconds < enough_seconds &&
         run->size < estimator->full_size.cases[0].timing.run.size &&
         estimator->serial.room < MOST_SERIAL_ROOM;
}

// The task named after the function decides, and where there is none, all of them.
static bool has_passed(const Evidence *evidence, const char *entry) {
  for (size_t i = 0; i < evidence->task_count; i++)
    if (strcmp(evidence->tasks[i].name, entry) == 0)
      return task_outcome(&evidence->tasks[i])->verdict == VERDICT_PASS;
  return evidence_is_clean(evidence);
}

static bool any_task_passed(const Evidence *evidence) {
  for (size_t i = 0; i < evidence->task_count; i++)
    if (task_outcome(&evidence->tasks[i])->verdict == VERDICT_PASS) return true;
  return false;
}

// Finds what is timed, and how long the serial version takes. Returns whether to go on.
static bool prepare(Estimator *estimator, Text *failure) {
  estimator->full_size = (Rehearsal){.kind = REHEARSE_PLAN, .room = SIZE_MAX};
  if (!rehearse(estimator, NULL, &estimator->full_size, failure) ||
      estimator->full_size.case_count == 0 ||
      !rehearse_serial(estimator, LEAST_SERIAL_ROOM, failure))
    return false;
  for (size_t i = 0; i < estimator->serial.case_count; i++)
    if (!has_passed(estimator->subject.evidence, estimator->serial.cases[i].entry)) return false;
  while (wants_larger_serial_case(estimator))
    if (!rehearse_serial(estimator, 2 * estimator->serial.room, failure)) return false;
  return true;
}

// Takes over the kernels of `modelled`. What launching costs does not grow with the size.
static EstimatedTiming scale_up(EstimatedTiming *modelled, const TimingEvidence *full_size,
                                const TimingEvidence *serial, const Profile *card) {
  EstimatedTiming scaled = {
      .run = *full_size, .modelled_size = modelled->run.size, .kernels = modelled->kernels};
  modelled->kernels = (Estimates){0};
  double factor = work_ratio(full_size->work, modelled->run.work), launching = 0;
  for (size_t i = 0; i < scaled.kernels.count; i++) {
    KernelEstimate *kernel = &scaled.kernels.kernels[i];
    launching += kernel->launch_seconds;
    kernel->seconds += (factor - 1) * (kernel->seconds - kernel->launch_seconds);
    kernel->flops *= factor;
    kernel->dram_bytes *= factor;
    scaled.is_lower_bound |= kernel->is_lower_bound;
  }
  double seconds = modelled->run.timing.seconds;
  if (seconds > launching) seconds += (factor - 1) * (seconds - launching);
  Ceilings ceilings = {.copy_bytes_per_s = profile_dram_bytes_per_second(card),
                       .two_way_bytes_per_s = profile_two_way_bytes_per_second(card),
                       .flops_per_s = profile_flops_per_second(card)};
  TimingEvidence *run = &scaled.run;
  run->label = copy_string(run->label);
  run->timing = (Timing){.seconds = seconds,
                         .serial_seconds =
                             serial->timing.serial_seconds * work_ratio(run->work, serial->work)};
  run->share = ceiling_seconds(&ceilings, run->work, &run->ceiling) / seconds;
  return scaled;
}

static void take_timings(const Estimator *estimator, Rehearsal *modelled, LabEstimate *estimate) {
  for (size_t i = 0; i < modelled->case_count; i++) {
    EstimatedTiming *timing = APPEND(estimate->timings, estimate->timing_count);
    *timing = scale_up(&modelled->cases[i].timing, &estimator->full_size.cases[i].timing.run,
                       &estimator->serial.cases[i].timing.run, &estimate->card);
  }
}

// No output is judged, so code that does less than its job at this size must show by its time.
static bool is_possible(const LabEstimate *estimate) {
  for (size_t i = 0; i < estimate->timing_count; i++)
    if (!estimate->timings[i].is_lower_bound &&
        !(estimate->timings[i].run.share <= IMPOSSIBLE_SHARE))
      return false;
  return true;
}

static void estimate_on(const Estimator *estimator, const char *device, const Build *build,
                        LabEstimate *estimate, Text *failure) {
  const Session *session = estimator->subject.session;
  if (!emulation_load_profile(session->paths, device, &estimate->card, failure)) return;
  if (!build->program) {
    text_append(failure, "The code does not build for that card.");
    return;
  }
  char *sass = estimator->job->checked_on->disassemble(session->paths, &session->toolchain,
                                                       build->program, failure);
  Rehearsal modelled = {.kind = REHEARSE_MODEL,
                        .room = MODEL_ROOM,
                        .device = device,
                        .sass = sass,
                        .full_size = &estimator->full_size,
                        .serial = &estimator->serial};
  if (sass && rehearse(estimator, build, &modelled, failure))
    take_timings(estimator, &modelled, estimate);
  if (!is_possible(estimate)) {
    lab_estimate_free(estimate);
    text_append(failure, "The kernels do too little at the timed size to be doing the whole job.");
  }
  rehearsal_free(&modelled);
  free(sass);
}

static void conclude(Evidence *evidence, const char *device, Text *failure, LabEstimate *estimate) {
  const char *name = path_name(device);
  estimate->device =
      format_string("%.*s", (int)strlen(name) - (ends_with(name, ".ini") ? 4 : 0), name);
  if (failure->length > 0) {
    text_append(&estimate->failure, "There is no estimate for %s. %s", estimate->device,
                text_string(failure));
    list_add(&evidence->notes, text_string(&estimate->failure));
  }
  text_free(failure);
}

void estimate_timings(Subject subject, const Job *job, const LabCheck *check) {
  Evidence *evidence = subject.evidence;
  if (!job->checked_on->disassemble || !check->time || evidence->was_not_emulated ||
      !any_task_passed(evidence))
    return;
  Estimator estimator = {.subject = subject, .job = job, .check = check};
  Text failure = {0};
  bool is_ready = prepare(&estimator, &failure);
  if (is_ready)
    estimate_on(&estimator, DEFAULT_PROFILE, &job->checked, &evidence->reference, &failure);
  conclude(evidence, DEFAULT_PROFILE, &failure, &evidence->reference);
  const char *device = subject.session->device;
  if (is_ready && device) {
    const Build *build = job->for_device.target ? &job->for_device : &job->checked;
    estimate_on(&estimator, device, build, &evidence->requested, &failure);
    if (build->capability > (int)profile_capability(&subject.session->card))
      list_add_format(
          &evidence->notes,
          "This toolkit cannot build for that card, so the estimate is of code for sm_%d.",
          build->capability);
    conclude(evidence, device, &failure, &evidence->requested);
  }
  if (evidence->reference.failure.length > 0 && job->lab->most_estimated_ms > 0)
    list_add(&evidence->review, "With no estimate, the bound on its time was not applied.");
  rehearsal_free(&estimator.serial);
  rehearsal_free(&estimator.full_size);
}
