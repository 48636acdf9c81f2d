// Checks that the bytes arrive, and that the student's figures agree with the probe's.
#include <math.h>

#include "bandwidth.h"
#include "common/check/check.h"

typedef struct {
  const char *name;
  Direction direction;
  Location from, to;
} Route;

static const Route ROUTES[] = {
    {"pageable H>D", HOST_TO_DEVICE, ON_HOST, ON_DEVICE},
    {"pinned H>D", HOST_TO_DEVICE, ON_PINNED_HOST, ON_DEVICE},
    {"pageable D>H", DEVICE_TO_HOST, ON_DEVICE, ON_HOST},
    {"pinned D>H", DEVICE_TO_HOST, ON_DEVICE, ON_PINNED_HOST},
    {"D>D", DEVICE_TO_DEVICE, ON_DEVICE, ON_DEVICE},
};
static const Route *const PAGEABLE_UPLOAD = &ROUTES[0], *const PINNED_UPLOAD = &ROUTES[1],
                          *const WITHIN_DEVICE = &ROUTES[4];

// One size is no whole number of words.
static const size_t SIZES[] = {4 << 10, 64 << 10, 1000003, 4 << 20, 32 << 20};
enum { LARGE_BYTES = (1 << 26) + 3 };

static double bytes_moved(size_t bytes, Direction direction) {
  return (double)bytes * (direction == DEVICE_TO_DEVICE ? 2 : 1);
}

static void advise_on_ratio(Trial *trial, double ratio) {
  const double giga_over_gibi = 1e9 / (1 << 30), slack = 0.01;
  if (fabs(ratio / 0.5 - 1) < slack)
    case_advise(trial, "That is half. A copy within the device reads each byte and writes it.");
  else if (fabs(ratio / giga_over_gibi - 1) < slack)
    case_advise(trial, "That is in GiB/s. A GB is 1e9 bytes, not 2^30.");
}

static void check_gb_per_second(Trial *trial) {
  enum { ROUNDS = 4, EXTREME_ROUNDS = 2 };
  const char *names[] = {"HOST_TO_DEVICE", "DEVICE_TO_HOST", "DEVICE_TO_DEVICE"};
  for (int i = 0; i < (ROUNDS + EXTREME_ROUNDS) * (int)LENGTH_OF(names); i++) {
    Direction direction = (Direction)(i % LENGTH_OF(names));
    size_t bytes = (size_t)random_integer(trial, 1, 4) << (20 + i + i / 4); // up to past 2^32
    double milliseconds = (double)random_integer(trial, 1, 40) / 4;
    if (i >= ROUNDS * (int)LENGTH_OF(names)) { // a few bytes in a moment, or many in minutes
      bytes = (size_t)random_integer(trial, 1, i % 2 ? 999 : INT64_C(1) << 40);
      milliseconds = random_real(trial, 1, 2) * (i % 2 ? 1e-3 : 1e5);
    }
    if (!case_begin(trial, "%zu bytes in %g ms, %s", bytes, milliseconds, names[direction]) ||
        !CALL(trial, "gb_per_second", size_argument(bytes), real_argument(milliseconds),
              integer_argument(direction)))
      return;
    double wanted = bytes_moved(bytes, direction) / (milliseconds * 1e6), got = case_result(trial);
    if (fabs(got - wanted) <= 1e-5 * wanted) continue;
    case_fail(trial, "Expected %.6g GB/s, got %.6g.", wanted, got);
    advise_on_ratio(trial, got / wanted);
  }
}

// Returns the call's result, or NaN if the case failed.
static double copy_case(Trial *trial, Callee callee, const char *entry, const Route *route,
                        size_t bytes) {
  if (!case_begin(trial, "%s, %zu bytes", route->name, bytes)) return NAN;
  Buffer *source = case_buffer(trial, "source", INPUT, UINT8, bytes, route->from);
  Buffer *destination = case_buffer(trial, "destination", OUTPUT, UINT8, bytes, route->to);
  fill_bits(trial, source);
  bool arrived =
      CALL_ON(trial, callee, entry, buffer_argument(destination), buffer_argument(source),
              size_argument(bytes), integer_argument(route->direction)) &&
      expect_equal(trial, destination, source->before);
  return arrived ? case_result(trial) : NAN;
}

static double probe_seconds(Trial *trial, const Route *route, size_t bytes) {
  return copy_case(trial, PROBE, "copy_seconds", route, bytes);
}

// The emulator's clock is exact, and catches the fine mistakes on every machine. On hardware the
// band is wide enough for a busy machine.
static bool times_agree(const Trial *trial, double seconds, double probed) {
  if (trial_is_emulated(trial)) return fabs(seconds / probed - 1) <= 0.03;
  const double factor = 4, latency = 50e-6;
  return seconds > 0 && seconds < factor * probed + latency && probed < factor * seconds + latency;
}

static void require_real_copies(Trial *trial, Direction direction, size_t bytes) {
  const Activity *seen = case_activity(trial);
  if (!seen) return;
  const uint64_t copied[] = {seen->bytes_to_device, seen->bytes_to_host, seen->bytes_within_device};
  if (seen->event_timings == 0)
    case_fail(trial,
              "Time the copies with CUDA events. A host clock does not wait for the device.");
  else if (seen->early_timings > 0)
    case_fail(trial, "The time was asked for before the stop event had been waited for. A GPU then "
                     "answers cudaErrorNotReady. Call cudaEventSynchronize first.");
  else if (copied[direction] < 2 * bytes)
    case_fail(trial,
              "Copy at least twice: the first copy pays for setting up, so leave it untimed.");
}

// `given` is where the student's buffers are, and `timed` the route that the figure is for.
static double check_figure(Trial *trial, const char *entry, const Route *given, const Route *timed,
                           size_t bytes, double probed) {
  enum { HARDWARE_ATTEMPTS = 4 };
  double moved = bytes_moved(bytes, timed->direction), figure = NAN;
  for (int attempt = 0; attempt < (trial_is_emulated(trial) ? 1 : HARDWARE_ATTEMPTS); attempt++) {
    if (attempt > 0) probed = probe_seconds(trial, timed, bytes);
    figure = copy_case(trial, STUDENT, entry, given, bytes);
    require_real_copies(trial, timed->direction, bytes);
    if (times_agree(trial, moved / (figure * 1e9), probed)) return figure;
  }
  if (isnan(probed)) return NAN;
  double wanted = moved / probed / 1e9;
  case_fail(trial, "You report %.4g GB/s, but the grader's %s figure for %s is %.4g GB/s.", figure,
            trial_is_emulated(trial) ? "modelled" : "measured", timed->name, wanted);
  advise_on_ratio(trial, figure / wanted);
  return NAN;
}

static void check_measure_copy(Trial *trial) {
  // All of the probe's calls come first, since going from one program to the other is slow.
  double probed[LENGTH_OF(SIZES)][LENGTH_OF(ROUTES)];
  for (size_t i = 0; i < LENGTH_OF(SIZES); i++)
    for (size_t j = 0; j < LENGTH_OF(ROUTES); j++)
      probed[i][j] = probe_seconds(trial, &ROUTES[j], SIZES[i]);
  for (size_t i = 0; i < LENGTH_OF(SIZES); i++) {
    for (size_t j = 0; j < LENGTH_OF(ROUTES); j++) {
      double figure =
          check_figure(trial, "measure_copy", &ROUTES[j], &ROUTES[j], SIZES[i], probed[i][j]);
      record_point(trial, ROUTES[j].name, (double)SIZES[i], figure, "GB/s");
    }
  }
}

static void check_staged_upload(Trial *trial) {
  const size_t sizes[] = {PAST_16_BITS, 4 << 20};
  double probed[LENGTH_OF(sizes)];
  for (size_t i = 0; i < LENGTH_OF(sizes); i++)
    probed[i] = probe_seconds(trial, PINNED_UPLOAD, sizes[i]);
  for (size_t i = 0; i < LENGTH_OF(sizes); i++)
    check_figure(trial, "measure_staged_upload", PAGEABLE_UPLOAD, PINNED_UPLOAD, sizes[i],
                 probed[i]);
}

static void check_large_copy(Trial *trial) {
  copy_case(trial, STUDENT, "measure_copy", WITHIN_DEVICE, size_that_fits(trial, LARGE_BYTES, 2));
}

static void check_large_upload(Trial *trial) {
  copy_case(trial, STUDENT, "measure_staged_upload", PAGEABLE_UPLOAD,
            size_that_fits(trial, LARGE_BYTES, 2));
}

const LabCheck LAB_CHECK = {
    .tasks = {{"gb_per_second", check_gb_per_second, NULL},
              {"measure_copy", check_measure_copy, check_large_copy},
              {"measure_staged_upload", check_staged_upload, check_large_upload}}};
