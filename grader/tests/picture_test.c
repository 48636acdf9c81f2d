// Pictures of images: their shades, their marks for errors, and how they shrink.
#include <math.h>
#include <string.h>

#include "grader/judge/trial/picture.h"
#include "grader/tests/support.h"

static Buffer image_of(const char *name, float *before, const float *after, size_t rows,
                       size_t columns) {
  return (Buffer){.name = name,
                  .type = FLOAT32,
                  .count = rows * columns,
                  .columns = columns,
                  .before = before,
                  .after = after};
}

static Expected ramp(size_t index, const void *context) {
  return (Expected){(double)(index % *(const size_t *)context), 0.25};
}

static void shades_both_images_on_one_scale(void **state) {
  (void)state;
  float given[] = {0, 4, 8, 8, 8, 0}, made[] = {1, 2, 3, 99, -99, NAN};
  Buffer in = image_of("in", given, NULL, 2, 3), out = image_of("out", NULL, made, 2, 3);
  Text text = {0};
  draw_input_and_output(&text, &in, &out);
  expect_within(text_string(&text), "\n  in     out\n  | =@|  |.:-|\n  |@@ |  |@ ?|");
  text_free(&text);
}

static void tells_wrong_from_unwritten(void **state) {
  (void)state;
  size_t columns = 5;
  float before[] = {NAN, NAN, NAN, NAN, NAN}, after[] = {0, 1.2f, 4, NAN, 4};
  Buffer out = image_of("out", before, after, 1, columns);
  Text text = {0};
  draw_output_and_errors(&text, &out, ramp, &columns);
  expect_within(text_string(&text), "expected  out\n  | :=*@|   | :@?@|\n");
  expect_within(text_string(&text), "\n  |..X?.|");
  text_free(&text);
}

static void keeps_one_wrong_pixel_when_shrinking(void **state) {
  (void)state;
  enum { ROWS = 2 * PICTURE_ROWS + 1, COLUMNS = 5 * PICTURE_COLUMNS - 1, PIXELS = ROWS * COLUMNS };
  static float before[PIXELS], after[PIXELS];
  size_t columns = COLUMNS;
  for (size_t i = 0; i < PIXELS; i++) after[i] = (float)(i % columns);
  after[PIXELS - 1]++;
  Buffer out = image_of("out", before, after, ROWS, columns);
  Text text = {0};
  draw_output_and_errors(&text, &out, ramp, &columns);
  expect_within(text_string(&text), "5 by 5 pixels");
  const char *first_error = strchr(strstr(text_string(&text), "written"), 'X');
  assert_non_null(first_error);
  assert_string_equal(first_error, "X|");
  text_free(&text);
}

static void draws_nothing_for_an_empty_image(void **state) {
  (void)state;
  size_t columns = 3;
  Buffer empty = image_of("out", NULL, NULL, 0, columns);
  Text text = {0};
  draw_output_and_errors(&text, &empty, ramp, &columns);
  draw_input_and_output(&text, &empty, &empty);
  assert_int_equal(text.length, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(shades_both_images_on_one_scale),
                                     cmocka_unit_test(tells_wrong_from_unwritten),
                                     cmocka_unit_test(keeps_one_wrong_pixel_when_shrinking),
                                     cmocka_unit_test(draws_nothing_for_an_empty_image)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
