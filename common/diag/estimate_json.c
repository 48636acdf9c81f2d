// Estimates as JSON: each kernel is one flat object.
#include <string.h>

#include "common/base/memory.h"
#include "common/diag/estimate.h"
#include "common/diag/json_values.h"

typedef struct {
  const char *key;
  enum { FIELD_COUNT, FIELD_REAL, FIELD_FLAG } kind;
  size_t offset;
} EstimateField;

#define OF_KERNEL(name, kind)                                                                      \
  { #name, kind, offsetof(KernelEstimate, name) }
#define OF_LAUNCH(name, kind)                                                                      \
  { #name, kind, offsetof(KernelEstimate, longest.name) }

static const EstimateField FIELDS[] = {
    OF_KERNEL(launches, FIELD_COUNT),
    OF_KERNEL(seconds, FIELD_REAL),
    OF_KERNEL(launch_seconds, FIELD_REAL),
    OF_KERNEL(flops, FIELD_REAL),
    OF_KERNEL(dram_bytes, FIELD_REAL),
    OF_KERNEL(is_lower_bound, FIELD_FLAG),
    OF_KERNEL(is_rough, FIELD_FLAG),
    {"longest_seconds", FIELD_REAL, offsetof(KernelEstimate, longest.seconds)},
    OF_LAUNCH(blocks, FIELD_COUNT),
    OF_LAUNCH(threads_per_block, FIELD_COUNT),
    OF_LAUNCH(registers, FIELD_COUNT),
    OF_LAUNCH(local_bytes, FIELD_COUNT),
    OF_LAUNCH(spill_bytes, FIELD_COUNT),
    OF_LAUNCH(shared_bytes, FIELD_COUNT),
    OF_LAUNCH(blocks_per_sm, FIELD_COUNT),
    OF_LAUNCH(theoretical_occupancy, FIELD_REAL),
    OF_LAUNCH(achieved_occupancy, FIELD_REAL),
    OF_LAUNCH(waves, FIELD_REAL),
    OF_LAUNCH(l1_hit_rate, FIELD_REAL),
    OF_LAUNCH(l2_hit_rate, FIELD_REAL),
    OF_LAUNCH(active_lanes, FIELD_REAL),
};

static json_t *write_field(const KernelEstimate *kernel, const EstimateField *field) {
  const void *at = (const char *)kernel + field->offset;
  switch (field->kind) {
  case FIELD_COUNT: return json_integer((json_int_t)(*(const uint64_t *)at));
  case FIELD_REAL: return json_real(*(const double *)at);
  default: return json_boolean(*(const bool *)at);
  }
}

static bool read_field(const json_t *value, const EstimateField *field, KernelEstimate *kernel) {
  void *at = (char *)kernel + field->offset;
  switch (field->kind) {
  case FIELD_COUNT: return report_read_count(value, INT64_MAX, at);
  case FIELD_REAL:
    *(double *)at = json_number_value(value);
    return json_is_number(value) && json_number_value(value) >= 0;
  default: *(bool *)at = json_is_true(value); return json_is_boolean(value);
  }
}

json_t *estimates_to_json(const Estimates *estimates) {
  json_t *array = json_array();
  for (size_t i = 0; i < estimates->count; i++) {
    const KernelEstimate *kernel = &estimates->kernels[i];
    json_t *object = json_pack("{s:o, s:s, s:s}", "name", report_json_string(kernel->name), "limit",
                               limit_name(kernel->longest.limit), "occupancy_limiter",
                               occupancy_limiter_name(kernel->longest.occupancy_limiter));
    for (size_t f = 0; f < COUNT_OF(FIELDS); f++)
      json_object_set_new(object, FIELDS[f].key, write_field(kernel, &FIELDS[f]));
    json_array_append_new(array, object);
  }
  return array;
}

static bool read_kernel(json_t *object, KernelEstimate *kernel) {
  const char *limit, *limiter;
  if (json_unpack(object, "{s:s, s:s, s:s}", "name", &kernel->name, "limit", &limit,
                  "occupancy_limiter", &limiter) != 0)
    return false;
  LaunchEstimate *launch = &kernel->longest;
  while (launch->limit < LIMIT_COUNT && strcmp(limit_name(launch->limit), limit) != 0)
    launch->limit++;
  while (launch->occupancy_limiter < OCCUPANCY_LIMITER_COUNT &&
         strcmp(occupancy_limiter_name(launch->occupancy_limiter), limiter) != 0)
    launch->occupancy_limiter++;
  for (size_t f = 0; f < COUNT_OF(FIELDS); f++)
    if (!read_field(json_object_get(object, FIELDS[f].key), &FIELDS[f], kernel)) return false;
  return launch->limit < LIMIT_COUNT && launch->occupancy_limiter < OCCUPANCY_LIMITER_COUNT;
}

bool estimates_from_json(const json_t *array, Estimates *estimates) {
  for (size_t i = 0; i < json_array_size(array); i++) {
    KernelEstimate kernel = {0};
    if (!read_kernel(json_array_get(array, i), &kernel)) return false;
    estimates_add(estimates, &kernel);
  }
  return json_is_array(array);
}
