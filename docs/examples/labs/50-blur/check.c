#include <string.h>

#include "common/check/data.h"
#include "common/check/picture.h"

enum { CHANNELS = 3 };

static size_t step_within(size_t at, int step, size_t count) {
  return at + step < count ? at + step : at;
}

static Expected mean_around(size_t index, const void *context) {
  const Buffer *in = context;
  size_t pixel = index / CHANNELS, columns = in->columns, rows = in->count / columns;
  double sum = 0;
  for (int down = -1; down <= 1; down++)
    for (int right = -1; right <= 1; right++) {
      size_t near = step_within(pixel / columns, down, rows) * columns +
                    step_within(pixel % columns, right, columns);
      sum += ((const uint8_t *)in->before)[near * CHANNELS + index % CHANNELS];
    }
  return (Expected){sum / 9, 0.95};
}

// With no pixels, they are random.
static void blur_image(Trial *trial, Image image) {
  size_t count = image.rows * image.columns;
  Buffer *in = case_vectors(trial, "in", INPUT, UINT8, CHANNELS, count, ON_DEVICE);
  Buffer *out = case_vectors(trial, "out", OUTPUT, UINT8, CHANNELS, count, ON_DEVICE);
  in->columns = out->columns = image.columns;
  if (image.pixels)
    memcpy(in->before, image.pixels, count * CHANNELS);
  else
    fill_bits(trial, in);
  if (CALL(trial, "blur", buffer_argument(in), buffer_argument(out), size_argument(image.rows),
           size_argument(image.columns)))
    expect_picture(trial, out, mean_around, in);
}

static void check_blur(Trial *trial) {
  if (!case_begin(trial, "the picture")) return;
  Image picture = case_read_image(trial, "data/rings.png", CHANNELS);
  blur_image(trial, picture);
  case_charge(trial, "pixel", (double)(picture.rows * picture.columns));
  const Image shapes[] = {
      {NULL, 1, 1}, {NULL, 1, 100}, {NULL, 100, 1}, {NULL, 17, 33}, {NULL, 100, 100}};
  for (const Image *shape = shapes; shape < shapes + LENGTH_OF(shapes); shape++)
    if (case_begin(trial, "noise, %zu by %zu", shape->rows, shape->columns))
      blur_image(trial, *shape);
}

const LabCheck LAB_CHECK = {.tasks = {{.name = "blur", .run = check_blur}}};
