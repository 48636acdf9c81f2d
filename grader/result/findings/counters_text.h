// Counters as text. Totals and names are in diag/counters.h: counter_from_name, counters_total.
#pragma once

#include "common/base/text.h"
#include "common/diag/counters.h"
#include "common/diag/source_view.h"

// In plain words, plural: "sectors of global memory".
const char *counter_description(Counter counter);

// The line that spent most of a counter. `line` is NULL if nothing spent any.
typedef struct {
  const KernelCounters *kernel;
  const LineCounters *line;
  uint64_t amount;
} Spender;

Spender counters_top_spender(const Counters *counters, Counter counter);

// Names and quotes that line, gives its share, and for memory counters draws its warp's access.
void counters_render_spender(Text *text, const Counters *counters, Counter counter,
                             const SourceView *view);

// What `--profile` prints: for each kernel its totals, a table of lines and the costliest line.
// The same as JSON is counters_to_json.
void counters_render_profile(Text *text, const Counters *counters, const SourceView *view);
