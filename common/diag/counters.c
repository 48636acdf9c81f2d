#include "common/diag/counters.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

static const char *const COUNTER_NAMES[COUNTER_COUNT] = {
    [COUNTER_INSTRUCTIONS] = "instructions",
    [COUNTER_ACTIVE_LANES] = "active_lanes",
    [COUNTER_FLOPS] = "flops",
    [COUNTER_GLOBAL_REQUESTS] = "global_requests",
    [COUNTER_GLOBAL_SECTORS] = "global_sectors",
    [COUNTER_IDEAL_SECTORS] = "ideal_sectors",
    [COUNTER_GLOBAL_LOAD_SECTORS] = "global_load_sectors",
    [COUNTER_GLOBAL_STORE_SECTORS] = "global_store_sectors",
    [COUNTER_GLOBAL_BYTES] = "global_bytes",
    [COUNTER_SHARED_REQUESTS] = "shared_requests",
    [COUNTER_SHARED_WAVEFRONTS] = "shared_wavefronts",
    [COUNTER_BANK_CONFLICTS] = "bank_conflicts",
    [COUNTER_SHARED_BYTES] = "shared_bytes",
    [COUNTER_GLOBAL_ATOMICS] = "global_atomics",
    [COUNTER_SHARED_ATOMICS] = "shared_atomics",
    [COUNTER_ATOMIC_COLLISIONS] = "atomic_collisions",
    [COUNTER_BARRIERS] = "barriers",
};

const char *counter_name(Counter counter) { return COUNTER_NAMES[counter]; }

bool counter_from_name(const char *name, Counter *counter) {
  for (Counter candidate = 0; candidate < COUNTER_COUNT; candidate++) {
    if (strcmp(name, COUNTER_NAMES[candidate]) != 0) continue;
    *counter = candidate;
    return true;
  }
  return false;
}

KernelCounters *counters_kernel(Counters *counters, const char *name) {
  for (size_t i = 0; i < counters->kernel_count; i++)
    if (strcmp(counters->kernels[i].name, name) == 0) return &counters->kernels[i];
  KernelCounters *kernel = APPEND(counters->kernels, counters->kernel_count);
  kernel->name = copy_string(name);
  return kernel;
}

LineCounters *counters_line(KernelCounters *kernel, const char *file, uint32_t line) {
  size_t low = 0, high = kernel->line_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    LineCounters *entry = &kernel->lines[middle];
    int order = strcmp(entry->file, file);
    if (order == 0 && entry->line == line) return entry;
    if (order < 0 || (order == 0 && entry->line < line))
      low = middle + 1;
    else
      high = middle;
  }
  kernel->lines = grow_by_one(kernel->lines, kernel->line_count, sizeof *kernel->lines);
  LineCounters *entry = &kernel->lines[low];
  memmove(entry + 1, entry, (kernel->line_count++ - low) * sizeof *entry);
  *entry = (LineCounters){.file = copy_string(file), .line = line};
  return entry;
}

void counters_keep_worse_sample(AccessSample *kept, const AccessSample *sample) {
  if (sample->lanes && sample_is_worse(sample->cost, sample->ideal, kept)) *kept = *sample;
}

void counters_add_to_line(LineCounters *line, const LineCounters *more) {
  for (Counter c = 0; c < COUNTER_COUNT; c++) line->counts[c] += more->counts[c];
  counters_keep_worse_sample(&line->global, &more->global);
  counters_keep_worse_sample(&line->shared, &more->shared);
}

uint64_t counters_kernel_total(const KernelCounters *kernel, Counter counter) {
  uint64_t total = 0;
  for (size_t i = 0; i < kernel->line_count; i++) total += kernel->lines[i].counts[counter];
  return total;
}

uint64_t counters_total(const Counters *counters, Counter counter) {
  uint64_t total = 0;
  for (size_t i = 0; i < counters->kernel_count; i++)
    total += counters_kernel_total(&counters->kernels[i], counter);
  return total;
}

void counters_merge(Counters *counters, const Counters *more) {
  for (size_t k = 0; k < more->kernel_count; k++) {
    const KernelCounters *from = &more->kernels[k];
    KernelCounters *kernel = counters_kernel(counters, from->name);
    kernel->launches += from->launches;
    kernel->threads += from->threads;
    for (size_t i = 0; i < from->line_count; i++) {
      const LineCounters *added = &from->lines[i];
      counters_add_to_line(counters_line(kernel, added->file, added->line), added);
    }
  }
}

void counters_free(Counters *counters) {
  for (size_t k = 0; k < counters->kernel_count; k++) {
    KernelCounters *kernel = &counters->kernels[k];
    for (size_t i = 0; i < kernel->line_count; i++) free(kernel->lines[i].file);
    free(kernel->lines);
    free(kernel->name);
  }
  free(counters->kernels);
  *counters = (Counters){0};
}
