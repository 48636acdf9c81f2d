// Checks a convolution on a scene that shows where it is wrong; within the rounding bound, on
// reals; and exactly, on whole numbers, at large sizes.
#include <math.h>

#include "common/check/picture.h"

enum { RADIUS = 2, SIDE = 2 * RADIUS + 1, WEIGHTS = SIDE * SIDE };
enum { COUNTED_HEIGHT = 128, COUNTED_WIDTH = 256, TIMED_WIDTH = 8192, TIMED_SIZE = 1 << 26 };
enum { LONGEST_SIDE = 32768, LARGE_SIDE = 4099 };

// Height and width: smaller than the filter, thin both ways, and on either side of the usual tiles
// and of multiples of 4.
static const size_t SHAPES[][2] = {{0, 0},   {0, 5},   {5, 0},   {1, 1},   {2, 3},
                                   {5, 4},   {1, 70},  {70, 1},  {32, 32}, {31, 33},
                                   {33, 31}, {3, 515}, {261, 3}, {67, 66}, {35, 132}};

typedef struct {
  size_t height, width;
  Buffer *in, *out, *filter;
  double roundoff; // over the sum of the products' magnitudes
} Convolution;

static bool begin(Trial *trial, size_t height, size_t width, const char *values, Convolution *job) {
  if (!case_begin(trial, "height = %zu, width = %zu, %s", height, width, values)) return false;
  // In any order, a product is rounded once and then by at most 25 additions.
  *job = (Convolution){.height = height, .width = width, .roundoff = rounding_bound(WEIGHTS + 1)};
  job->in = case_buffer(trial, "in", INPUT, FLOAT32, height * width, ON_DEVICE);
  job->out = case_buffer(trial, "out", OUTPUT, FLOAT32, height * width, ON_DEVICE);
  job->filter = case_buffer(trial, "filter", INPUT, FLOAT32, WEIGHTS, ON_HOST);
  job->in->columns = job->out->columns = width;
  job->filter->columns = SIDE;
  return true;
}

static bool call_convolve(Trial *trial, const Convolution *job) {
  return CALL(trial, "convolve", buffer_argument(job->in), buffer_argument(job->out),
              size_argument(job->height), size_argument(job->width), buffer_argument(job->filter));
}

// A row or column before the first wraps round to a huge one, so one comparison finds both edges.
static Expected reference(size_t index, const void *context) {
  const Convolution *job = context;
  const float *in = job->in->before, *filter = job->filter->before;
  size_t top = index / job->width - RADIUS, left = index % job->width - RADIUS;
  double sum = 0, magnitude = 0;
  for (size_t i = 0; i < SIDE; i++)
    for (size_t j = 0; j < SIDE; j++) {
      if (top + i >= job->height || left + j >= job->width) continue;
      double term = (double)filter[i * SIDE + j] * in[(top + i) * job->width + left + j];
      sum += term;
      magnitude += fabs(term);
    }
  return (Expected){sum, magnitude * job->roundoff};
}

// A disc, a frame, a diagonal and stripes: a blur does something different to each.
static bool is_bright(int y, int x) {
  bool in_disc = (y - 10) * (y - 10) + (x - 11) * (x - 11) < 60;
  bool in_frame = y >= 4 && y < 18 && x >= 25 && x < 40 && !(y >= 6 && y < 16 && x >= 27 && x < 38);
  bool in_lower_half = y >= 24 && y < 36;
  bool on_diagonal = x >= y - 21 && x < y - 17, on_stripe = x >= 24 && x < 40 && x % 2 == 0;
  return in_disc || in_frame || (in_lower_half && (on_diagonal || on_stripe));
}

static void scene_case(Trial *trial, bool is_shown) {
  static const float BINOMIAL[SIDE] = {1, 4, 6, 4, 1};
  Convolution job;
  if (!begin(trial, PICTURE_ROWS, PICTURE_COLUMNS, "blurring a picture", &job)) return;
  float *in = job.in->before, *filter = job.filter->before;
  fill_reals(trial, job.in, 0.02, 0.03); // never 0, so that a missing pixel always shows
  for (int i = 0; i < PICTURE_ROWS * PICTURE_COLUMNS; i++)
    if (is_bright(i / PICTURE_COLUMNS, i % PICTURE_COLUMNS)) in[i] += 1;
  for (int i = 0; i < WEIGHTS; i++) filter[i] = BINOMIAL[i / SIDE] * BINOMIAL[i % SIDE] / 256;
  if (call_convolve(trial, &job) && expect_picture(trial, job.out, reference, &job) && is_shown)
    note_pictures(trial, job.in, job.out);
}

static void reals_case(Trial *trial, size_t height, size_t width) {
  Convolution job;
  if (!begin(trial, height, width, "real numbers", &job)) return;
  fill_reals(trial, job.in, -1, 1);
  fill_reals(trial, job.filter, -1, 1);
  if (call_convolve(trial, &job) && expect_picture(trial, job.out, reference, &job))
    expect_flops(trial, (double)job.out->count);
}

static void wide_case(Trial *trial) {
  Convolution job;
  if (!begin(trial, 67, 66, "pixels and weights zero, huge and tiny", &job)) return;
  fill_wide_reals(trial, job.in, 55);
  fill_wide_reals(trial, job.filter, 55);
  if (call_convolve(trial, &job)) expect_picture(trial, job.out, reference, &job);
}

// Among huge numbers, tiny ones would not be missed.
static void tiny_case(Trial *trial) {
  Convolution job;
  if (!begin(trial, 9, 9, "tiny pixels and weights", &job)) return;
  fill_reals(trial, job.in, -1e-14, 1e-14);
  fill_reals(trial, job.filter, -1e-14, 1e-14);
  if (call_convolve(trial, &job)) expect_picture(trial, job.out, reference, &job);
}

// One bright pixel draws the filter itself, which tells a mirrored filter from other mistakes.
static void lone_pixel_case(Trial *trial) {
  enum { IMAGE_SIDE = 9, PIXELS = IMAGE_SIDE * IMAGE_SIDE };
  Convolution job;
  if (!begin(trial, IMAGE_SIDE, IMAGE_SIDE, "one bright pixel, and weights 1 to 25", &job)) return;
  float *in = job.in->before, *filter = job.filter->before;
  in[PIXELS / 2] = 1;
  for (int i = 0; i < WEIGHTS; i++) filter[i] = (float)(i + 1);
  if (call_convolve(trial, &job) && !expect_picture(trial, job.out, reference, &job))
    case_advise(trial, "Unlike the blur, this filter is not symmetric, and each call has its "
                       "own.\nfilter[i][j] goes with "
                       "in[y + i - 2][x + j - 2].");
}

static void check_convolve(Trial *trial) {
  scene_case(trial, false); // first, since most mistakes are easiest to see on it
  lone_pixel_case(trial);
  for (size_t i = 0; i < LENGTH_OF(SHAPES); i++) reals_case(trial, SHAPES[i][0], SHAPES[i][1]);
  wide_case(trial);
  tiny_case(trial);
  reals_case(trial, COUNTED_HEIGHT, COUNTED_WIDTH);
  case_charge(trial, "pixel", COUNTED_HEIGHT * COUNTED_WIDTH);
  trial_use_small_card(trial);
  reals_case(trial, 259, 517);
  scene_case(trial, true);
}

// Adds to a row of `out`, one weight at a time, in loops that the compiler can vectorise.
static void convolve_row(const Convolution *job, size_t y, float *out) {
  const float *in = job->in->before, *filter = job->filter->before;
  size_t width = job->width;
  for (size_t i = 0; i < SIDE; i++) {
    if (y + i - RADIUS >= job->height) continue;
    const float *row = in + (y + i - RADIUS) * width;
    for (size_t j = 0; j < SIDE; j++) {
      size_t first = j < RADIUS ? RADIUS - j : 0, end = j > RADIUS ? width + RADIUS - j : width;
      float weight = filter[i * SIDE + j];
#pragma omp simd
      for (size_t x = first; x < end; x++) out[y * width + x] += weight * row[x + j - RADIUS];
    }
  }
}

static Expected stored(size_t index, const void *context) {
  return (Expected){((const float *)context)[index], 0};
}

// Whole numbers whose sums stay below 2^24, so that every order is exact, and so is a float
// reference. The pixels have more bits than half precision does.
static void whole_numbers_case(Trial *trial, size_t height, size_t width) {
  Convolution job;
  if (!begin(trial, height, width, "whole numbers", &job)) return;
  fill_integers(trial, job.in, 1, 4095);
  fill_integers(trial, job.filter, 1, 99);
  if (!call_convolve(trial, &job)) return;
  float *expected = case_scratch(trial, job.out->count, sizeof *expected);
#pragma omp parallel for
  for (size_t y = 0; y < job.height; y++) convolve_row(&job, y, expected);
  if (expect_picture(trial, job.out, stored, expected) && serial_timer_start(trial)) {
    for (size_t y = 0; y < job.height; y++) convolve_row(&job, y, expected);
    serial_timer_stop(trial);
  }
}

static void check_large_convolve(Trial *trial) {
  whole_numbers_case(trial, 7, LONGEST_SIDE);
  whole_numbers_case(trial, LONGEST_SIDE, 7);
  size_t width = LARGE_SIDE + 2;
  whole_numbers_case(trial, size_that_fits(trial, LARGE_SIDE, 3 * sizeof(float) * width), width);
}

static void timed_case(Trial *trial, size_t pixels) {
  whole_numbers_case(trial, pixels / TIMED_WIDTH, TIMED_WIDTH);
}

static void time_convolve(Trial *trial) {
  size_t n = size_that_fits(trial, TIMED_SIZE, 2 * sizeof(float));
  score_timing(
      trial, "convolve", n, time_case(trial, timed_case, n),
      (Work){.bytes = 2.0 * sizeof(float) * (double)n, .flops = 2.0 * WEIGHTS * (double)n});
}

const LabCheck LAB_CHECK = {.tasks = {{"convolve", check_convolve, check_large_convolve}},
                            .time = time_convolve};
