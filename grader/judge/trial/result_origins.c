#include "grader/judge/trial/result_origins.h"

#include "grader/judge/trial/elements.h"

enum { LEAST_VALUES = 8, LEAST_INPUT_FOR_ONE_VALUE = 256 };

static bool has_or_may_have(const ValueSample *sample, uint64_t entry) {
  return !value_sample_covers(sample, entry) || value_sample_find(sample, entry);
}

static ResultOrigins count_results(const ValueSample *outputs, const ValueSample *inputs,
                                   const ValueSample *device, unsigned kind) {
  ResultOrigins origins = {0};
  for (size_t i = 0; outputs->slots && i < VALUE_SAMPLE_SLOTS; i++) {
    uint64_t entry = outputs->slots[i];
    if (!entry || (entry & VALUE_IS_PAIR) != kind || has_or_may_have(inputs, entry) ||
        !value_sample_covers(device, entry))
      continue;
    uint64_t seen = value_sample_find(device, entry);
    origins.count++;
    origins.from_kernels += (seen & VALUE_FROM_KERNEL) != 0;
    origins.from_host += seen && !(seen & VALUE_FROM_KERNEL);
  }
  return origins;
}

static size_t count_uploads(const ValueSample *outputs, const ValueSample *inputs,
                            const ValueSample *device) {
  size_t count = 0;
  for (size_t i = 0; device->slots && i < VALUE_SAMPLE_SLOTS; i++) {
    uint64_t entry = device->slots[i];
    count += entry && !(entry & (VALUE_IS_PAIR | VALUE_FROM_KERNEL)) &&
             !has_or_may_have(inputs, entry) && !has_or_may_have(outputs, entry);
  }
  return count;
}

// Single words are recognised in any layout. Where they say nothing, as when a call sorts its input
// or counts, pairs of words show who put them in that order.
ResultOrigins trace_results(const Case *current) {
  ValueSample inputs = {0}, outputs = {0};
  size_t input_bytes = 0, output_bytes = 0;
  bool has_bytes = false;
  for (const Buffer *each = current->buffers; each < current->buffers + current->buffer_count;
       each++) {
    value_sample_add(&inputs, each->before, buffer_bytes(each), false); // poison too
    if (!starts_poisoned(each)) input_bytes += buffer_bytes(each);
    if (!is_output(each)) continue;
    value_sample_add(&outputs, each->after, buffer_bytes(each), false);
    output_bytes += buffer_bytes(each);
    has_bytes |= element_bytes(each->type) < sizeof(uint32_t) || each->location == IN_FILE;
  }
  const ValueSample *device = &current->report.origins;
  bool is_scalar =
      output_bytes < LEAST_VALUES * sizeof(uint32_t) && input_bytes >= LEAST_INPUT_FOR_ONE_VALUE;
  ResultOrigins origins = count_results(&outputs, &inputs, device, 0);
  origins.uploaded_by_host = count_uploads(&outputs, &inputs, device);
  origins.is_layout_bound = has_bytes;
  if (origins.count < LEAST_VALUES && !is_scalar) {
    origins = count_results(&outputs, &inputs, device, VALUE_IS_PAIR);
    origins.is_layout_bound = true;
    if (origins.count < LEAST_VALUES) origins = (ResultOrigins){0};
  }
  value_sample_free(&inputs);
  value_sample_free(&outputs);
  return origins;
}
