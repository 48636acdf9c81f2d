#include "common/emulator/observers/timing/memory_path.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/card/rates.h"

// A load's request and a packet of a store's data are alike, but no packet to L2 is this short.
enum { SHORTEST_WRITE_PACKETS = 2 };

// L1 is what shared memory leaves of their common store, but never less than an eighth.
static double l1_bytes(const Workload *workload) {
  double all = workload->card->timing.l1_kilobytes * 1024;
  return fmax(all - (double)workload->shared_bytes * workload->occupancy.blocks, all / 8);
}

// Each block that takes a place uses its local memory again, so DRAM sees only what L2 cannot hold.
static SharedArray local_memory(double lines, double l2_lines) {
  double overflow = lines > l2_lines ? 1 - l2_lines / lines : 0;
  return (SharedArray){
      .read_share = 1, .write_share = overflow, .fill_share = overflow, .is_scattered = true};
}

MemoryPath *memory_path_create(const Workload *workload, const Sharing *sharing) {
  const Profile *card = workload->card;
  const TimingConstants *timing = &card->timing;
  double active = workload_active_sms(workload),
         load = active / card->attributes[ATTRIBUTE_MultiProcessorCount];
  double copy_interval = active * profile_hertz(card) / profile_dram_bytes_per_second(card);
  double local_lines =
      (double)workload->resources.frame_bytes * workload->threads * workload->resident / LINE_BYTES;
  // A cache larger than all that the sample touches would only take long to set up.
  double touched = local_lines;
  for (size_t i = 0; i < workload->trace_count; i++)
    touched += (double)workload->traces[i]->line_count;
  double l2_lines =
      card->attributes[ATTRIBUTE_L2CacheSize] * timing->l2_private_share / active / LINE_BYTES;
  MemoryPath *memory = allocate(1, sizeof *memory);
  memory->timing = timing;
  memory->local = local_memory(local_lines, l2_lines);
  memory->hot_atomic_interval = sharing->hot_atomic_interval;
  memory->l1 = cache_create(l1_bytes(workload) / LINE_BYTES);
  memory->l2 = cache_create(fmin(l2_lines, 2 * touched));
  memory->to_l2_interval = fmax(timing->sm_write_interval, load * timing->l2_write_interval);
  memory->from_l2_interval = fmax(timing->sm_read_interval, load * timing->l2_read_interval);
  memory->dram_read_interval = copy_interval / timing->dram_read_gain;
  memory->dram_write_interval = fmax(2 * copy_interval - memory->dram_read_interval, copy_interval);
  return memory;
}

void memory_path_free(MemoryPath *memory) {
  cache_free(&memory->l1);
  cache_free(&memory->l2);
  free(memory);
}

// With `load` cycles of work under way for a time L each, DRAM is busy a share u = load / L of the
// time, and L = idle + queue * u / (1 - u). This is that equation's solution.
static double loaded_latency(const TimingConstants *timing, double load) {
  double gap = timing->dram_latency - load;
  return (timing->dram_latency + load + sqrt(gap * gap + 4 * timing->dram_queue_latency * load)) /
         2;
}

// Returns when it is done.
static double use_dram(MemoryPath *memory, const SharedArray *array, double bytes, double interval,
                       double now) {
  if (bytes <= 0) return now;
  while (memory->dram_ended < memory->dram_begun &&
         (memory->dram_requests[memory->dram_ended % MAX_DRAM_REQUESTS].done <= now ||
          memory->dram_begun - memory->dram_ended == MAX_DRAM_REQUESTS))
    memory->dram_load -= memory->dram_requests[memory->dram_ended++ % MAX_DRAM_REQUESTS].cycles;
  double cycles =
      interval * (array->is_scattered ? fmax(bytes, memory->timing->dram_random_bytes) : bytes);
  memory->dram_load = fmax(memory->dram_load, 0) + cycles;
  memory->totals.dram_busy += cycles;
  memory->totals.dram_bytes += bytes;
  size_t place = memory->dram_begun++ % MAX_DRAM_REQUESTS;
  memory->dram_requests[place].cycles = cycles;
  return memory->dram_requests[place].done =
             now + loaded_latency(memory->timing, memory->dram_load);
}

// Decides for one access what holds for a share of them, the same way on every run.
static bool happens(const MemoryPath *memory, uint64_t line, double share) {
  return (double)(scramble(line + memory->l2.uses) >> 32) < share * 0x1p32;
}

static double evict_earlier_data(MemoryPath *memory, const SharedArray *array, uint32_t sectors,
                                 double now) {
  return use_dram(memory, &(SharedArray){.is_scattered = false},
                  array->eviction_share * SECTOR_BYTES * sector_count(sectors),
                  memory->dram_write_interval, now);
}

// Most loads are a little faster than the mean and a few much slower, and neighbours fare alike. A
// warp waits for the slowest of its loads, and a block for the slowest of its warps.
static double dram_delay(const TimingConstants *timing, uint64_t line) {
  uint64_t neighbours = (uint64_t)fmax(timing->l2_slice_bytes / LINE_BYTES, 1);
  double even = (double)(scramble(line / neighbours) >> 32) * 0x1p-32;
  return (4 * even * even * even - 1) * timing->dram_spread;
}

// Returns when the sectors would be back in the SM if the link were free.
static double read_l2(MemoryPath *memory, const LineAccess *access, uint32_t sectors, double now) {
  const TimingConstants *timing = memory->timing;
  const SharedArray *array = access->array;
  CacheLine *line = cache_touch(&memory->l2, access->line);
  uint32_t missing = sectors & ~line->valid, fetched = sector_pairs(missing) & ~line->valid;
  memory->totals.l2_sectors += sector_count(sectors);
  line->valid |= (uint8_t)fetched;
  if (missing) evict_earlier_data(memory, array, fetched, now);
  if (missing && happens(memory, access->line, array->read_share)) {
    memory->totals.l2_misses += sector_count(missing);
    line->ready = use_dram(memory, array, SECTOR_BYTES * sector_count(fetched),
                           memory->dram_read_interval, now) +
                  dram_delay(timing, access->line);
  } else if (missing && happens(memory, ~access->line, array->waiting_share)) {
    line->ready =
        now + loaded_latency(timing, memory->dram_load) + dram_delay(timing, access->line);
  }
  return fmax(now + timing->l2_latency, line->ready);
}

// Returns when DRAM has caught up to within its own latency.
static double write_l2(MemoryPath *memory, const LineAccess *access, double now) {
  const SharedArray *array = access->array;
  CacheLine *line = cache_touch(&memory->l2, access->line);
  uint32_t sectors = access->request.sectors, dirtied = sectors & ~line->dirty;
  uint32_t unfilled = dirtied & ~line->valid & ~access->request.whole_sectors;
  double done = evict_earlier_data(memory, array, dirtied & ~line->valid, now);
  memory->totals.l2_sectors += sector_count(sectors);
  if (unfilled && happens(memory, access->line, array->fill_share))
    done = use_dram(memory, array, SECTOR_BYTES * sector_count(unfilled),
                    memory->dram_read_interval, now);
  if (dirtied && happens(memory, ~access->line, array->write_share))
    done = use_dram(memory, array, SECTOR_BYTES * sector_count(dirtied),
                    memory->dram_write_interval, now);
  line->valid |= (uint8_t)sectors;
  line->dirty |= (uint8_t)sectors;
  return done - 2 * memory->timing->dram_latency;
}

static double receive(MemoryPath *memory, uint32_t sectors, double sent, double answered) {
  double turn = serve(&memory->from_l2, sent, memory->from_l2_interval * sector_count(sectors));
  return fmax(answered, turn + memory->timing->l2_latency);
}

double memory_load(MemoryPath *memory, const LineAccess *access, double now) {
  CacheLine unused = {0},
            *line = access->bypasses_l1 ? &unused : cache_touch(&memory->l1, access->line);
  uint32_t sectors = access->request.sectors, missing = sectors & ~line->valid;
  memory->totals.l1_sectors += sector_count(sectors);
  memory->totals.l1_hits += sector_count(sectors & line->valid);
  if (missing) {
    double sent = serve(&memory->to_l2, now, memory->to_l2_interval);
    line->ready = receive(memory, missing, sent, read_l2(memory, access, missing, sent));
    line->valid |= (uint8_t)missing;
    memory->totals.l1_fills++;
  }
  return fmax(now + memory->timing->l1_latency, line->ready);
}

// L1 writes through. Sectors that are written only in part take a further packet, for the mask.
double memory_store(MemoryPath *memory, const LineAccess *access, double now) {
  const LineRequest *request = &access->request;
  CacheLine *line = cache_touch(&memory->l1, access->line);
  memory->totals.l1_sectors += sector_count(request->sectors);
  memory->totals.l1_hits += sector_count(request->sectors & line->valid);
  line->valid |= request->whole_sectors;
  double packets =
      fmax(sector_count(request->sectors) + (request->whole_sectors != request->sectors),
           SHORTEST_WRITE_PACKETS);
  double sent = serve(&memory->to_l2, now, memory->to_l2_interval * packets);
  return fmax(sent - memory->timing->l2_latency, write_l2(memory, access, sent));
}

double memory_atomic(MemoryPath *memory, const LineAccess *access, bool has_result, double now) {
  const LineRequest *request = &access->request;
  double packets = sector_count(request->sectors) + request->lanes_on_a_word;
  double sent = serve(&memory->to_l2, now, memory->to_l2_interval * packets);
  double turn = serve(&memory->hot_slice, sent, memory->hot_atomic_interval);
  double answered = read_l2(memory, access, request->sectors, sent),
         caught_up = write_l2(memory, access, sent);
  if (has_result)
    return receive(memory, request->sectors, sent,
                   fmax(answered, turn + memory->timing->l2_latency));
  return fmax(sent - memory->timing->l2_latency,
              fmax(caught_up, answered - 2 * memory->timing->dram_latency));
}
