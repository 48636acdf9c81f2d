// Timed runs, and how they compare with the hardware's ceilings.
#include <math.h>

#include "common/base/clock.h"
#include "common/base/median.h"
#include "common/base/memory.h"
#include "grader/judge/trial/trial.h"
#include "grader/os/usage.h"

enum { MOST_RUNS = 7, LEAST_RUNS = 3, SERIAL_RUNS = 3 };

// Slow code needs no more runs than this to show that it is slow.
static const double ENOUGH_SECONDS = 1.0;

static const Ceilings *ceilings_for(Trial *trial) {
  Text error = {0};
  const Ceilings *ceilings = measured_ceilings(trial->subject.session, trial->pass.backend, &error);
  if (!ceilings) trial_fail(trial, VERDICT_FAULT, "The grader failed: %s", text_string(&error));
  text_free(&error);
  return ceilings;
}

size_t size_that_fits(Trial *trial, size_t wanted, size_t bytes_for_each) {
  // The host holds the grader's copy, the arena and a reference; the student may double the
  // device's.
  enum { HOST_COPIES = 4, DEVICE_COPIES = 3 };
  size_t room = available_memory_bytes() / HOST_COPIES;
  const Ceilings *ceilings = trial->pass.backend->can_time ? ceilings_for(trial) : NULL;
  if (ceilings && ceilings->free_bytes > 0)
    room = (size_t)fmin((double)room, ceilings->free_bytes / DEVICE_COPIES);
  while (wanted > 1 && wanted * bytes_for_each > room) wanted /= 2;
  return wanted;
}

bool serial_timer_start(Trial *trial) {
  trial->stopwatch.serial_start = seconds_now();
  return trial->stopwatch.wants_serial && !trial_has_failed(trial);
}

void serial_timer_stop(Trial *trial) {
  trial->stopwatch.serial_seconds = seconds_now() - trial->stopwatch.serial_start;
}

static void doubt_timing(Trial *trial, const char *reason) {
  Evidence *evidence = trial->subject.evidence;
  evidence->timing_is_doubted = true;
  if (!list_contains(&evidence->review, reason)) list_add(&evidence->review, reason);
}

// The harness's clock sits beside student code. The grader's is coarser, but out of reach: its
// least disturbed run must come near the time that is claimed.
static bool clocks_agree(double least_watched, double claimed) {
  const double slack_seconds = 0.005, slack_share = 0.25;
  return claimed > 0 && least_watched < claimed * (1 + slack_share) + slack_seconds;
}

// Also gives the shortest time by the grader's own clock.
static Timing measure_runs(Trial *trial, void (*run_case)(Trial *trial, size_t size), size_t size,
                           double *least_watched) {
  double seconds[MOST_RUNS], serial[SERIAL_RUNS], total = 0, serial_total = 0;
  size_t runs = 0, serial_runs = 0;
  while (runs < MOST_RUNS && (runs < LEAST_RUNS || total < ENOUGH_SECONDS)) {
    bool wants_serial = serial_runs < SERIAL_RUNS && serial_total < ENOUGH_SECONDS;
    trial->stopwatch = (Stopwatch){.is_on = true, .wants_serial = wants_serial};
    run_case(trial, size);
    total += seconds[runs++] = case_seconds(trial);
    *least_watched = fmin(*least_watched, trial->current.watched_seconds);
    if (wants_serial) serial_total += serial[serial_runs++] = trial->stopwatch.serial_seconds;
  }
  Timing timing = {.seconds = median_of(seconds, runs),
                   .serial_seconds = median_of(serial, serial_runs)};
  timing.spread = (seconds[runs - 1] - seconds[0]) / timing.seconds;
  return timing;
}

Timing time_case(Trial *trial, void (*run_case)(Trial *trial, size_t size), size_t size) {
  enum { MOST_ATTEMPTS = 3 }; // a busy machine can disturb every run of one attempt
  trial->stopwatch = (Stopwatch){.is_on = true};
  run_case(trial, size); // to warm up
  Timing timing = {0};
  double least_watched = INFINITY;
  for (int attempt = 0; attempt < MOST_ATTEMPTS && !trial_has_failed(trial) &&
                        !clocks_agree(least_watched, timing.seconds);
       attempt++)
    timing = measure_runs(trial, run_case, size, &least_watched);
  trial->stopwatch = (Stopwatch){0};
  if (trial_has_failed(trial)) return (Timing){0};
  if (!clocks_agree(least_watched, timing.seconds))
    doubt_timing(
        trial,
        "The program's clock and the grader's own disagree. A very busy machine can cause that.");
  return timing;
}

// The time that the work takes at the ceiling which binds it, and that ceiling's name.
static double ceiling_seconds(const Ceilings *ceilings, Work work, const char **name) {
  const struct {
    double amount, rate;
    const char *name;
  } limits[] = {{work.bytes, ceilings->copy_bytes_per_s, "copy bandwidth"},
                {work.flops, ceilings->flops_per_s, "FMA rate"},
                {work.transfer_bytes, ceilings->two_way_bytes_per_s, "transfer rate"}};
  double longest = 0;
  *name = limits[0].name;
  for (size_t i = 0; i < COUNT_OF(limits); i++) {
    if (limits[i].rate <= 0 || limits[i].amount / limits[i].rate <= longest) continue;
    longest = limits[i].amount / limits[i].rate;
    *name = limits[i].name;
  }
  return longest;
}

// The ceilings were measured earlier, and someone else may have been using the hardware then or
// since. A share that looks too high, or that costs points, is worth a second look at them.
static void measure_ceilings_again(Trial *trial) {
  const double least_agreement = 0.7;
  Ceilings *ceilings = &session_probe(trial->subject.session, trial->pass.backend)->ceilings,
           earlier = *ceilings;
  trial_close_runner(trial);
  *ceilings = (Ceilings){0};
  if (ceilings_for(trial) &&
      ceilings->copy_bytes_per_s < least_agreement * earlier.copy_bytes_per_s)
    doubt_timing(
        trial, "The hardware has slowed down, as on a busy machine. Grade again when it is idle.");
  ceilings->free_bytes = earlier.free_bytes;
  ceilings->copy_bytes_per_s = fmax(ceilings->copy_bytes_per_s, earlier.copy_bytes_per_s);
  ceilings->flops_per_s = fmax(ceilings->flops_per_s, earlier.flops_per_s);
  ceilings->two_way_bytes_per_s = fmax(ceilings->two_way_bytes_per_s, earlier.two_way_bytes_per_s);
}

void score_timing(Trial *trial, const char *label, size_t size, Timing timing, Work work) {
  // A kernel that only reads can beat a copy by a little. No honest code reaches the floor.
  const double likely_share = 1.15, floor_share = 1.5;
  const Ceilings *ceilings = trial_has_failed(trial) ? NULL : ceilings_for(trial);
  if (!ceilings) return;
  Evidence *evidence = trial->subject.evidence;
  TimingEvidence *scored = APPEND(evidence->timings, evidence->timing_count);
  *scored =
      (TimingEvidence){.label = copy_string(label), .size = size, .timing = timing, .work = work};
  double share = ceiling_seconds(ceilings, work, &scored->ceiling) / timing.seconds;
  if (share > likely_share || share < trial->subject.lab->fast_full) measure_ceilings_again(trial);
  scored->share = ceiling_seconds(ceilings, work, &scored->ceiling) / timing.seconds;
  if (!(scored->share <= floor_share))
    doubt_timing(trial, "The time is below what this hardware can do.");
}
