#include "common/emulator/observers/timing/sharing.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/observers/timing/hot_atomics.h"

enum { READ, WRITE, DIRECTIONS };

// Below this share of its sectors' bytes, an array counts as written only in part.
static const double NEARLY_ALL = 0.9;

// What the sample shows of one array.
typedef struct {
  uint8_t *seen;               // by line: sectors read in the low bits, and written in the high
  double distinct[DIRECTIONS]; // bytes, in the requests that were kept
  double kept[DIRECTIONS], made[DIRECTIONS]; // requests
  double asked[DIRECTIONS];  // bytes that the card's SMs want for the first time, together
  double unique[DIRECTIONS]; // bytes that the card touches
  uint64_t widest_block;     // bytes from the first that a block touches to its last
  uint32_t blocks;           // that touch it
} ArraySample;

static uint32_t merge_array(Sharing *sharing, ArraySample **samples, const ArrayUse *use) {
  uint32_t index = 0;
  while (index < sharing->array_count && sharing->arrays[index].use.allocation != use->allocation)
    index++;
  if (index == sharing->array_count) {
    size_t count = index;
    (void)APPEND(*samples, count);
    *APPEND(sharing->arrays, sharing->array_count) = (SharedArray){.use = *use};
    sharing->arrays[index].use.bytes_written = 0;
  }
  ArrayUse *all = &sharing->arrays[index].use;
  ArraySample *sample = &(*samples)[index];
  if (all->start > use->start) all->start = use->start;
  if (all->end < use->end) all->end = use->end;
  all->bytes_written += use->bytes_written;
  if (sample->widest_block < use->end - use->start) sample->widest_block = use->end - use->start;
  sample->blocks++;
  return index;
}

// Blocks outside the sample reach further, by about the distance between two that are in it.
static void widen(SharedArray *array, const ArraySample *sample, const Workload *workload) {
  ArrayUse *use = &array->use;
  uint64_t margin = workload->trace_count == workload->blocks ? 0
                    : sample->blocks == 1 || workload->is_prefix
                        ? use->size
                        : (use->end - use->start - sample->widest_block) / (sample->blocks - 1);
  use->start = use->start > margin ? use->start - margin : 0;
  use->end = use->end + margin < use->size ? use->end + margin : use->size;
  array->first_line = use->start / LINE_BYTES;
  array->line_count = (use->end - 1) / LINE_BYTES + 1 - array->first_line;
}

static void count_line(const SharedArray *array, ArraySample *sample, const LineRequest *line,
                       int direction) {
  uint8_t sectors =
      (uint8_t)(direction == READ ? sector_pairs(line->sectors) : line->sectors << LINE_SECTORS);
  uint8_t *seen = &sample->seen[(line->line - array->first_line) % array->line_count];
  sample->distinct[direction] += SECTOR_BYTES * sector_count(sectors & ~*seen);
  *seen |= sectors;
}

static void count_trace(const Sharing *sharing, ArraySample *samples, const BlockTrace *trace,
                        const uint32_t *array_of) {
  const CompiledKernel *compiled = trace->compiled;
  for (size_t i = 0; i < trace->warp_count * compiled->access_count; i++) {
    const RequestList *list = &trace->lists[i];
    const CompiledAccess *access = &compiled->accesses[i % compiled->access_count];
    if (access->is_local) continue;
    SiteKind kind = compiled->kernel->sites[access->site].kind;
    for (uint32_t at = list->first; at; at = trace->requests[at].next) {
      const WarpRequest *request = &trace->requests[at];
      const LineRequest *lines = trace->lines + request->first_line;
      for (int direction = kind == SITE_STORE;
           request->line_count && direction <= (kind != SITE_LOAD); direction++) {
        uint32_t array = array_of[lines->array];
        samples[array].kept[direction]++;
        samples[array].made[direction] += (double)list->count / list->kept;
        for (uint32_t l = 0; l < request->line_count; l++)
          count_line(&sharing->arrays[array], &samples[array], &lines[l], direction);
      }
    }
  }
}

// The distinct bytes of the first `traces`, scaled to the whole launch.
static double scaled_bytes(const ArraySample *sample, int direction, const Workload *workload,
                           size_t traces) {
  if (sample->kept[direction] == 0) return 0;
  return sample->distinct[direction] * sample->made[direction] / sample->kept[direction] *
         (double)workload->blocks / (double)traces;
}

static void count_bytes(const Sharing *sharing, ArraySample *samples, const Workload *workload) {
  size_t own = workload_own_traces(workload);
  for (size_t t = 0; t < workload->trace_count; t++) {
    count_trace(sharing, samples, workload->traces[t], sharing->array_of[t]);
    for (size_t a = 0; a < sharing->array_count; a++)
      for (int direction = 0; direction < DIRECTIONS; direction++) {
        double bytes = scaled_bytes(&samples[a], direction, workload, t + 1);
        if (t + 1 == own) samples[a].asked[direction] = bytes;
        samples[a].unique[direction] =
            fmin(bytes, (double)sharing->arrays[a].line_count * LINE_BYTES);
      }
  }
}

static CachedRange range_of(const SharedArray *array, const ArraySample *sample) {
  return (CachedRange){array->use.allocation, array->use.start, array->use.end,
                       fmax(sample->unique[READ], sample->unique[WRITE]), sample->unique[WRITE]};
}

static double first_share(const ArraySample *sample, int direction) {
  return sample->asked[direction] > 0
             ? fmin(1, sample->unique[direction] / sample->asked[direction])
             : 1;
}

// Data that several SMs want is still in L2 for the later ones if the blocks that run together
// reach no further than it holds.
static double chance_of_reuse(const Sharing *sharing, const ArraySample *samples, double capacity) {
  double reach = 0;
  for (size_t a = 0; a < sharing->array_count; a++) {
    double reused = 1 - fmin(first_share(&samples[a], READ), first_share(&samples[a], WRITE));
    reach += reused * fmin((double)samples[a].widest_block,
                           range_of(&sharing->arrays[a], &samples[a]).bytes);
  }
  return reach > capacity ? capacity / reach : 1;
}

// Blocks that run together want what they share at about the same time, unless their data says
// where to look. What a block shares with all the grid is new only to the first wave.
static double chance_of_waiting(const SharedArray *array, const ArraySample *sample,
                                const Workload *workload) {
  if (workload->compiled->is_data_dependent) return 0;
  double waves = ceil((double)workload->blocks_per_sm / workload->resident);
  bool is_local =
      (double)sample->widest_block * waves < (double)(array->use.end - array->use.start);
  return is_local ? 1 : 1 / waves;
}

static void find_shares(Sharing *sharing, const ArraySample *samples, const Workload *workload,
                        L2Contents *l2) {
  const TimingConstants *timing = &workload->card->timing;
  double l2_bytes = workload->card->attributes[ATTRIBUTE_L2CacheSize];
  double capacity = l2_bytes * timing->l2_private_share;
  double reuse = chance_of_reuse(sharing, samples, l2_bytes * timing->l2_common_share);
  double dirty_capacity = l2_bytes * timing->l2_dirty_share, footprint = 0, written = 0;
  l2_evict(l2, capacity);
  l2_write_back(l2, dirty_capacity);
  for (size_t a = 0; a < sharing->array_count; a++) {
    footprint += range_of(&sharing->arrays[a], &samples[a]).bytes;
    written += samples[a].unique[WRITE];
  }
  // A sweep through more than the cache holds evicts each line before it comes back to it.
  double staying = footprint > capacity ? capacity / footprint : 1;
  double staying_dirty = fmin(staying, dirty_capacity / fmax(written, 1));
  double evicted = footprint > capacity ? l2_evict(l2, 0) : 0, incoming = 0;
  for (size_t a = 0; a < sharing->array_count; a++) {
    SharedArray *array = &sharing->arrays[a];
    const ArraySample *sample = &samples[a];
    CachedRange range = range_of(array, sample);
    double absent = 1 - l2_share_held(l2, range), lost = 1 - reuse;
    double bytes_written =
        (double)array->use.bytes_written * (double)workload->blocks / (double)workload->trace_count;
    double first_read = first_share(sample, READ), first_write = first_share(sample, WRITE);
    array->read_share = first_read * absent + (1 - first_read) * lost;
    array->waiting_share = absent * chance_of_waiting(array, sample, workload);
    array->write_share = first_write * (1 - staying_dirty) + (1 - first_write) * lost;
    array->fill_share =
        (bytes_written < NEARLY_ALL * sample->unique[WRITE] ? first_write * absent : 0) +
        (1 - first_write) * lost;
    array->eviction_share = fmin(first_read, first_write) * absent;
    array->is_scattered = reuse < 1 || 2 * range.bytes < (double)(range.end - range.start);
    incoming += range.bytes * absent;
    range.bytes *= staying;
    range.dirty_bytes *= staying_dirty;
    l2_insert(l2, range);
  }
  evicted += l2_evict(l2, capacity);
  evicted += l2_write_back(l2, dirty_capacity);
  for (size_t a = 0; a < sharing->array_count; a++)
    sharing->arrays[a].eviction_share *= incoming > 0 ? fmin(1, evicted / incoming) : 0;
}

static double host_seconds(const Sharing *sharing, const ArraySample *samples,
                           const Profile *card) {
  double up = 0, down = 0;
  for (size_t a = 0; a < sharing->array_count; a++) {
    if (!sharing->arrays[a].use.is_on_host) continue;
    up += samples[a].unique[READ];
    down += samples[a].unique[WRITE];
  }
  return fmax(up / card->bytes_per_second[ROUTE_PINNED_TO_DEVICE],
              down / card->bytes_per_second[ROUTE_DEVICE_TO_PINNED]);
}

Sharing sharing_find(const Workload *workload, L2Contents *l2) {
  Sharing sharing = {.array_of = allocate(workload->trace_count, sizeof(uint32_t *))};
  ArraySample *samples = NULL;
  for (size_t t = 0; t < workload->trace_count; t++) {
    const BlockTrace *trace = workload->traces[t];
    sharing.array_of[t] = allocate(trace->array_count + 1, sizeof(uint32_t));
    for (size_t a = 0; a < trace->array_count; a++)
      sharing.array_of[t][a] = merge_array(&sharing, &samples, &trace->arrays[a]);
  }
  if (!samples) return sharing;
  for (size_t a = 0; a < sharing.array_count; a++) {
    widen(&sharing.arrays[a], &samples[a], workload);
    samples[a].seen = allocate(sharing.arrays[a].line_count, 1);
  }
  count_bytes(&sharing, samples, workload);
  find_shares(&sharing, samples, workload, l2);
  sharing.hot_atomic_interval = hot_atomic_interval(workload);
  sharing.host_seconds = host_seconds(&sharing, samples, workload->card);
  for (size_t a = 0; a < sharing.array_count; a++) free(samples[a].seen);
  free(samples);
  return sharing;
}

void sharing_free(Sharing *sharing, const Workload *workload) {
  for (size_t t = 0; t < workload->trace_count; t++) free(sharing->array_of[t]);
  free(sharing->array_of);
  free(sharing->arrays);
}
