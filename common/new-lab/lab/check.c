#include "common/check/check.h"

static Expected twice(size_t index, const void *x) {
  return (Expected){2.0 * ((const float *)x)[index], 0};
}

static void check_sizes(Trial *trial) {
  for (size_t i = 0; i < AWKWARD_SIZE_COUNT; i++) {
    size_t n = AWKWARD_SIZES[i];
    if (!case_begin(trial, "n = %zu", n)) return;
    Buffer *x = case_buffer(trial, "x", INPUT, FLOAT32, n, ON_DEVICE);
    Buffer *y = case_buffer(trial, "y", OUTPUT, FLOAT32, n, ON_DEVICE);
    fill_reals(trial, x, -1, 1);
    if (CALL(trial, "my_lab", buffer_argument(x), buffer_argument(y), size_argument(n)))
      expect_each(trial, y, twice, x->before);
  }
}

const LabCheck LAB_CHECK = {.tasks = {{.name = "my_lab", .run = check_sizes}}};
