#include "common/emulator/observers/timing/workload.h"

#include <math.h>

// The largest of a hundred or so sums lies about this many standard deviations above their mean.
static const double LUCKLESS_DEVIATIONS = 2.5;

void workload_spread_own_traces(Workload *workload) {
  size_t own = workload_own_traces(workload);
  for (size_t i = 1; i < own; i++) {
    size_t chosen = (2 * i - 1) * (workload->trace_count - 1) / (2 * (own - 1)) + 1;
    BlockTrace *trace = workload->traces[chosen];
    workload->traces[chosen] = workload->traces[i];
    workload->traces[i] = trace;
  }
}

// An SM that has drawn long blocks gets fewer later ones, so only those that it holds at once add
// to its bad luck.
double workload_busiest_mean_instructions(const Workload *workload) {
  double mean = workload->mean_instructions, squares = 0, most = mean;
  for (size_t i = 0; i < workload->trace_count; i++) {
    double instructions = (double)workload->traces[i]->instructions;
    squares += (instructions - mean) * (instructions - mean);
    most = fmax(most, instructions);
  }
  double deviation = sqrt(workload->resident * squares / (double)workload->trace_count);
  return fmin(most, mean + LUCKLESS_DEVIATIONS * deviation / (double)workload->blocks_per_sm);
}
