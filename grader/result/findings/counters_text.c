#include "grader/result/findings/counters_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/result/findings/access_picture.h"

enum { MAX_TABLE_LINES = 25 };

static const char *const DESCRIPTIONS[COUNTER_COUNT] = {
    [COUNTER_INSTRUCTIONS] = "warp instructions",
    [COUNTER_ACTIVE_LANES] = "thread instructions",
    [COUNTER_FLOPS] = "floating-point operations",
    [COUNTER_GLOBAL_REQUESTS] = "requests to global memory",
    [COUNTER_GLOBAL_SECTORS] = "sectors of global memory",
    [COUNTER_IDEAL_SECTORS] = "sectors that perfectly packed requests would need",
    [COUNTER_GLOBAL_LOAD_SECTORS] = "sectors read from global memory",
    [COUNTER_GLOBAL_STORE_SECTORS] = "sectors written to global memory",
    [COUNTER_GLOBAL_BYTES] = "bytes of global memory",
    [COUNTER_SHARED_REQUESTS] = "requests to shared memory",
    [COUNTER_SHARED_WAVEFRONTS] = "shared-memory wavefronts",
    [COUNTER_BANK_CONFLICTS] = "shared-memory bank conflicts",
    [COUNTER_SHARED_BYTES] = "bytes of shared memory",
    [COUNTER_GLOBAL_ATOMICS] = "atomics on global memory",
    [COUNTER_SHARED_ATOMICS] = "atomics on shared memory",
    [COUNTER_ATOMIC_COLLISIONS] = "atomic collisions within a warp",
    [COUNTER_BARRIERS] = "barrier arrivals by warps",
};

const char *counter_description(Counter counter) { return DESCRIPTIONS[counter]; }

Spender counters_top_spender(const Counters *counters, Counter counter) {
  Spender top = {0};
  for (size_t k = 0; k < counters->kernel_count; k++) {
    const KernelCounters *kernel = &counters->kernels[k];
    for (size_t i = 0; i < kernel->line_count; i++)
      if (kernel->lines[i].counts[counter] > top.amount)
        top = (Spender){kernel, &kernel->lines[i], kernel->lines[i].counts[counter]};
  }
  return top;
}

static void append_picture(Text *text, const LineCounters *line, Counter counter) {
  bool is_global = counter >= COUNTER_GLOBAL_REQUESTS && counter <= COUNTER_GLOBAL_BYTES;
  bool is_shared = counter >= COUNTER_SHARED_REQUESTS && counter <= COUNTER_SHARED_BYTES;
  // The sample may be of the line's other access.
  if (counter ==
      (line->global.is_store ? COUNTER_GLOBAL_LOAD_SECTORS : COUNTER_GLOBAL_STORE_SECTORS))
    return;
  if (is_global && line->global.lanes) picture_of_sectors(text, &line->global);
  if (is_shared && line->shared.lanes) picture_of_banks(text, &line->shared);
}

static void append_share(Text *text, const LineCounters *line, Counter counter, uint64_t total,
                         const SourceView *view) {
  source_append_place(text, line->file, line->line, view);
  text_append(text, " spends %" PRIu64 " of the %" PRIu64 " %s\n", line->counts[counter], total,
              DESCRIPTIONS[counter]);
  source_append_quote(text, line->file, line->line, view);
  append_picture(text, line, counter);
}

void counters_render_spender(Text *text, const Counters *counters, Counter counter,
                             const SourceView *view) {
  Spender top = counters_top_spender(counters, counter);
  if (top.line) append_share(text, top.line, counter, counters_total(counters, counter), view);
}

static double ratio(uint64_t part, uint64_t whole) {
  return whole ? (double)part / (double)whole : 0;
}

static void append_totals(Text *text, const uint64_t totals[COUNTER_COUNT]) {
  uint64_t global = totals[COUNTER_GLOBAL_REQUESTS], shared = totals[COUNTER_SHARED_REQUESTS];
  text_append(text, "  instructions   %" PRIu64 " by warps, with %.1f of 32 lanes active\n",
              totals[COUNTER_INSTRUCTIONS],
              ratio(totals[COUNTER_ACTIVE_LANES], totals[COUNTER_INSTRUCTIONS]));
  text_append(text, "  arithmetic     %" PRIu64 " FLOPs", totals[COUNTER_FLOPS]);
  if (global && totals[COUNTER_FLOPS])
    text_append(text, ", %.2f for each byte of global memory",
                ratio(totals[COUNTER_FLOPS], totals[COUNTER_GLOBAL_BYTES]));
  text_append(text, "\n");
  if (global)
    text_append(text,
                "  global memory  %" PRIu64 " bytes in %" PRIu64
                " sectors: %.1f sectors a request, ideal %.1f\n",
                totals[COUNTER_GLOBAL_BYTES], totals[COUNTER_GLOBAL_SECTORS],
                ratio(totals[COUNTER_GLOBAL_SECTORS], global),
                ratio(totals[COUNTER_IDEAL_SECTORS], global));
  if (shared)
    text_append(text,
                "  shared memory  %" PRIu64 " bytes in %" PRIu64 " wavefronts, %" PRIu64
                " of them from bank conflicts\n",
                totals[COUNTER_SHARED_BYTES], totals[COUNTER_SHARED_WAVEFRONTS],
                totals[COUNTER_BANK_CONFLICTS]);
  if (totals[COUNTER_GLOBAL_ATOMICS] || totals[COUNTER_SHARED_ATOMICS])
    text_append(text,
                "  atomics        %" PRIu64 " global, %" PRIu64 " shared, %" PRIu64
                " collisions within a warp\n",
                totals[COUNTER_GLOBAL_ATOMICS], totals[COUNTER_SHARED_ATOMICS],
                totals[COUNTER_ATOMIC_COLLISIONS]);
}

// A rank, not a time: each instruction, sector, wavefront and collision takes a turn of some unit.
static uint64_t line_cost(const LineCounters *line) {
  return line->counts[COUNTER_INSTRUCTIONS] + line->counts[COUNTER_GLOBAL_SECTORS] +
         line->counts[COUNTER_SHARED_WAVEFRONTS] + line->counts[COUNTER_ATOMIC_COLLISIONS];
}

static int costlier_first(const void *a, const void *b) {
  const LineCounters *left = *(const LineCounters *const *)a;
  const LineCounters *right = *(const LineCounters *const *)b;
  if (line_cost(left) != line_cost(right)) return line_cost(left) > line_cost(right) ? -1 : 1;
  return (left > right) - (left < right);
}

static int source_order(const void *a, const void *b) {
  const LineCounters *left = *(const LineCounters *const *)a;
  const LineCounters *right = *(const LineCounters *const *)b;
  return (left > right) - (left < right);
}

static void append_cell(Text *text, int width, uint64_t count) {
  if (count)
    text_append(text, " %*" PRIu64, width, count);
  else
    text_append(text, " %*s", width, "-");
}

static void append_table_row(Text *text, const LineCounters *line) {
  const uint64_t *counts = line->counts;
  text_append(text, "  %5u", line->line);
  append_cell(text, 12, counts[COUNTER_INSTRUCTIONS]);
  text_append(text, " %5.1f", ratio(counts[COUNTER_ACTIVE_LANES], counts[COUNTER_INSTRUCTIONS]));
  append_cell(text, 10, counts[COUNTER_FLOPS]);
  append_cell(text, 10, counts[COUNTER_GLOBAL_BYTES]);
  append_cell(text, 9, counts[COUNTER_GLOBAL_SECTORS]);
  char *each =
      counts[COUNTER_GLOBAL_REQUESTS]
          ? format_string("%.1f/%.1f",
                          ratio(counts[COUNTER_GLOBAL_SECTORS], counts[COUNTER_GLOBAL_REQUESTS]),
                          ratio(counts[COUNTER_IDEAL_SECTORS], counts[COUNTER_GLOBAL_REQUESTS]))
          : copy_string("-");
  text_append(text, " %10s", each);
  free(each);
  append_cell(text, 10, counts[COUNTER_SHARED_WAVEFRONTS]);
  append_cell(text, 9, counts[COUNTER_BANK_CONFLICTS]);
  append_cell(text, 8, counts[COUNTER_GLOBAL_ATOMICS] + counts[COUNTER_SHARED_ATOMICS]);
  append_cell(text, 10, counts[COUNTER_ATOMIC_COLLISIONS]);
  text_append(text, "\n");
}

static void append_table(Text *text, const LineCounters **lines, size_t count,
                         const SourceView *view) {
  text_append(text, "\n  %5s %12s %5s %10s %10s %9s %10s %10s %9s %8s %10s\n", "line",
              "instructions", "lanes", "FLOPs", "bytes", "sectors", "each/ideal", "wavefronts",
              "conflicts", "atomics", "collisions");
  for (size_t i = 0; i < count; i++) {
    if (i == 0 || strcmp(lines[i]->file, lines[i - 1]->file) != 0) {
      text_append(text, "  ");
      source_append_name(text, lines[i]->file, view);
      text_append(text, "\n");
    }
    append_table_row(text, lines[i]);
  }
}

// The counter that explains a line's cost best.
static Counter main_cost(const LineCounters *line) {
  const uint64_t *counts = line->counts;
  uint64_t sectors = counts[COUNTER_GLOBAL_SECTORS], fronts = counts[COUNTER_SHARED_WAVEFRONTS];
  if (counts[COUNTER_ATOMIC_COLLISIONS] > sectors + fronts) return COUNTER_ATOMIC_COLLISIONS;
  if (sectors + fronts == 0) return COUNTER_INSTRUCTIONS;
  return sectors >= fronts ? COUNTER_GLOBAL_SECTORS : COUNTER_SHARED_WAVEFRONTS;
}

static void append_kernel(Text *text, const KernelCounters *kernel, const SourceView *view) {
  uint64_t totals[COUNTER_COUNT];
  for (Counter c = 0; c < COUNTER_COUNT; c++) totals[c] = counters_kernel_total(kernel, c);
  text_append(text, "Kernel ");
  source_append_clean(text, kernel->name);
  text_append(text, ": %" PRIu64 " launch%s, %" PRIu64 " thread%s\n", kernel->launches,
              kernel->launches == 1 ? "" : "es", kernel->threads, kernel->threads == 1 ? "" : "s");
  append_totals(text, totals);
  if (kernel->line_count == 0) return;

  const LineCounters **lines = allocate(kernel->line_count, sizeof *lines);
  for (size_t i = 0; i < kernel->line_count; i++) lines[i] = &kernel->lines[i];
  qsort(lines, kernel->line_count, sizeof *lines, costlier_first);
  const LineCounters *costliest = lines[0];
  size_t shown = kernel->line_count < MAX_TABLE_LINES ? kernel->line_count : MAX_TABLE_LINES;
  qsort(lines, shown, sizeof *lines, source_order);
  append_table(text, lines, shown, view);
  if (shown < kernel->line_count)
    text_append(text, "  and %zu cheaper lines\n", kernel->line_count - shown);
  free(lines);

  text_append(text, "\n  Costliest line: ");
  append_share(text, costliest, main_cost(costliest), totals[main_cost(costliest)], view);
}

void counters_render_profile(Text *text, const Counters *counters, const SourceView *view) {
  text_append(text, "%s\n",
              counters->kernel_count ? "Profile: counted by the emulator, not timed."
                                     : "Profile: no kernel ran.");
  for (size_t k = 0; k < counters->kernel_count; k++) {
    text_append(text, "\n");
    append_kernel(text, &counters->kernels[k], view);
  }
}
