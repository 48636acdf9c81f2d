// Adding up estimates, and their way through JSON.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "common/diag/estimate.h"

static Estimates three_launches(void) {
  char copy[] = "copy", sum[] = "sum";
  Estimates estimates = {0};
  estimates_add(&estimates,
                &(KernelEstimate){sum, 1, .seconds = 4, .longest = {4, .limit = LIMIT_ATOMICS}});
  estimates_add(&estimates, &(KernelEstimate){copy, 1, .seconds = 3, .flops = 5, .is_rough = true,
                                              .longest = {3, .limit = LIMIT_DRAM, .registers = 40,
                                                          .occupancy_limiter = OCCUPANCY_BARRIERS,
                                                          .l2_hit_rate = 0.25}});
  estimates_add(&estimates,
                &(KernelEstimate){copy, 1, .seconds = 2, .longest = {2, .limit = LIMIT_LAUNCH}});
  return estimates;
}

static void launches_add_up_and_survive_json(void **state) {
  (void)state;
  Estimates written = three_launches(), read = {0};
  json_t *json = estimates_to_json(&written);
  assert_true(estimates_from_json(json, &read));
  const KernelEstimate *slowest = estimates_slowest(&read);
  assert_int_equal(read.count, 2);
  assert_string_equal(slowest->name, "copy");
  assert_true(slowest->launches == 2 && slowest->seconds == 5 && slowest->flops == 5);
  assert_true(slowest->is_rough && !slowest->is_lower_bound);
  assert_int_equal(slowest->longest.limit, LIMIT_DRAM);
  assert_int_equal(slowest->longest.occupancy_limiter, OCCUPANCY_BARRIERS);
  assert_true(slowest->longest.registers == 40 && slowest->longest.l2_hit_rate == 0.25);
  json_decref(json);
  estimates_free(&written);
  estimates_free(&read);
}

static void any_spoilt_field_is_refused(void **state) {
  (void)state;
  Estimates written = three_launches();
  json_t *sound = estimates_to_json(&written), *value;
  const char *key;
  json_object_foreach (json_array_get(sound, 0), key, value) {
    json_t *spoilt = json_deep_copy(sound);
    json_object_set_new(json_array_get(spoilt, 0), key, json_integer(-1));
    Estimates read = {0};
    if (estimates_from_json(spoilt, &read)) fail_msg("%s may be -1", key);
    json_decref(spoilt);
  }
  json_decref(sound);
  estimates_free(&written);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(launches_add_up_and_survive_json),
      cmocka_unit_test(any_spoilt_field_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
