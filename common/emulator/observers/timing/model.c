#include "common/emulator/observers/timing/model.h"

#include <math.h>

#include "common/emulator/card/rates.h"
#include "common/emulator/observers/timing/limit.h"
#include "common/emulator/observers/timing/sm.h"

// Fewer waves show no steady state, and more add nothing.
enum { FEWEST_WAVES = 3, MOST_WAVES = 12 };

// A warp that runs this many times longer than any in the sample is looked at by itself.
enum { STRAGGLER_FACTOR = 2 };

// The means over the traces that stand for the SM's own blocks.
static double mean_instructions(const Workload *workload, bool of_sass) {
  size_t count = workload_own_traces(workload);
  double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += of_sass ? workload->traces[i]->sass_instructions
                   : (double)workload->traces[i]->instructions;
  return fmax(1, sum / (double)count);
}

static double whole_cycles(const SmRun *run) { return run->cycles / run->share_done; }

// The cycles for all of the busiest SM's blocks. `run` gets the part that was played.
static double busiest_sm_cycles(const Workload *workload, const Sharing *sharing, SmRun *run,
                                double *blocks_played) {
  uint64_t all = workload->blocks_per_sm, wave = workload->resident, tail = all % wave;
  double affordable =
      MOST_PLAYED_INSTRUCTIONS / (mean_instructions(workload, true) * (double)wave) - 1;
  uint64_t waves = (uint64_t)fmin(fmax(affordable, 1), MOST_WAVES);
  uint64_t blocks = waves * wave + (waves >= FEWEST_WAVES ? tail : 0);
  if ((double)all <= (fmin(fmax(affordable, 0), MOST_WAVES) + 1) * (double)wave) blocks = all;
  *run = sm_run(workload, sharing, blocks);
  *blocks_played = (double)blocks * run->share_done;
  if (blocks == all) return whole_cycles(run);
  if (run->cycles_per_block > 0) {
    double per_block = run->cycles_per_block;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
      per_block = fmax(per_block, run->busy[unit] / (double)blocks);
    return run->cycles + (double)(all - blocks) * per_block;
  }
  double cycles = whole_cycles(run) * (double)(all - tail) / (double)blocks;
  if (!tail) return cycles;
  SmRun last = sm_run(workload, sharing, tail);
  return cycles + whole_cycles(&last);
}

// Over many waves the SMs even out, so the mean of all blocks counts, not the sample's.
static double sample_correction(const Workload *workload) {
  if (workload->blocks_per_sm <= workload->resident) return 1;
  return workload_busiest_mean_instructions(workload) / mean_instructions(workload, false);
}

// The longest warp takes at least as long as it would with the card to itself.
static double straggler_cycles(const Workload *workload, const Sharing *sharing) {
  double mean_warp = workload->mean_instructions / workload->traces[0]->warp_count;
  if ((double)workload->longest_warp < STRAGGLER_FACTOR * mean_warp || workload->blocks == 1)
    return 0;
  Workload alone = *workload;
  alone.blocks = alone.blocks_per_sm = 1;
  Sharing uncontended = *sharing;
  uncontended.hot_atomic_interval = 0;
  SmRun run = sm_run(&alone, &uncontended, 1);
  return whole_cycles(&run) * (double)workload->longest_warp /
         fmax(1, (double)workload->traces[0]->longest_warp);
}

static double share(double part, double whole) { return whole > 0 ? fmin(1, part / whole) : 0; }

static LaunchEstimate describe(const Workload *workload, const SmRun *run) {
  const int *limits = workload->card->attributes;
  double most_warps = (double)limits[ATTRIBUTE_MaxThreadsPerMultiProcessor] / WARP_LANES;
  uint32_t blocks_per_sm = workload->occupancy.blocks;
  return (LaunchEstimate){
      .blocks = workload->blocks,
      .threads_per_block = workload->threads,
      .registers = occupancy_registers(workload->card, workload->resources),
      .local_bytes = workload->resources.frame_bytes,
      .spill_bytes = workload->compiled->spill_bytes,
      .shared_bytes = workload->shared_bytes,
      .blocks_per_sm = blocks_per_sm,
      .occupancy_limiter = workload->occupancy.limiter,
      .theoretical_occupancy = share(blocks_per_sm * workload->traces[0]->warp_count, most_warps),
      .achieved_occupancy = share(run->warp_cycles, run->cycles * most_warps),
      .waves = (double)workload->blocks /
               ((double)blocks_per_sm * limits[ATTRIBUTE_MultiProcessorCount]),
      .l1_hit_rate = share(run->memory.l1_hits, run->memory.l1_sectors),
      .l2_hit_rate = share(run->memory.l2_sectors - run->memory.l2_misses, run->memory.l2_sectors),
      .active_lanes = workload->lanes / fmax(1, (double)workload->instructions)};
}

KernelEstimate model_launch(const Workload *workload, L2Contents *l2) {
  const Profile *card = workload->card;
  Sharing sharing = sharing_find(workload, l2);
  SmRun run;
  double hertz = profile_hertz(card), blocks_played, correction = sample_correction(workload);
  TimeBounds bounds = {.sm = correction *
                             busiest_sm_cycles(workload, &sharing, &run, &blocks_played) / hertz,
                       .straggler = straggler_cycles(workload, &sharing) / hertz,
                       .host = sharing.host_seconds,
                       .launch = card->launch_latency_seconds};
  sharing_free(&sharing, workload);

  LaunchEstimate launch = describe(workload, &run);
  launch.seconds = bounds.launch + fmax(fmax(bounds.sm, bounds.host), bounds.straggler);
  launch.limit = find_limit(workload, &launch, &run, bounds);
  return (KernelEstimate){
      .launches = 1,
      .seconds = launch.seconds,
      .launch_seconds = bounds.launch,
      .flops = workload->flops * workload->mean_instructions * (double)workload->blocks /
               fmax(1, (double)workload->instructions),
      .dram_bytes = run.memory.dram_bytes * correction * (double)workload->blocks / blocks_played,
      .longest = launch};
}
