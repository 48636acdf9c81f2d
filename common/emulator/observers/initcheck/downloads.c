#include "common/emulator/observers/initcheck/downloads.h"

#include <inttypes.h>

#include "common/emulator/observers/shared/bitmap.h"

// An array this long is no single struct, whose end may be padding.
enum { SHORTEST_ARRAY_BYTES = 256 };

// The unwritten bytes of a copy, counted from its start.
typedef struct {
  uint64_t bytes, runs, longest, first;
} Gaps;

static void use_tainted_words(InitDevice *device, const WrittenBytes *source, uint64_t start,
                              uint64_t end) {
  for (uint64_t word = start / TAINTED_WORD_BYTES; word * TAINTED_WORD_BYTES < end; word++)
    if (source->tainted[word].held) held_use(&device->held, source->tainted[word].held);
}

static bool is_beyond_padding(Gaps gaps, uint64_t copied_bytes) {
  bool is_at_an_end = gaps.first == 0 || gaps.first + gaps.bytes == copied_bytes;
  return gaps.longest >= LONGEST_PADDING ||
         (gaps.runs == 1 && is_at_an_end && copied_bytes >= SHORTEST_ARRAY_BYTES);
}

// Another finding most likely says why the result is missing.
static bool is_explained(const Findings *findings) {
  for (size_t i = 0; i < findings->count; i++)
    if (!findings->items[i].is_warning || findings->items[i].kernel) return true;
  return false;
}

// Only a warning: the host may know which part is filled, as after a compaction.
static void warn_of_gaps(InitDevice *device, const HostCopy *copy, Gaps gaps) {
  Finding finding =
      finding_make(FINDING_UNINITIALIZED, place_on_host(copy->host_site),
                   "this copies %" PRIu64 " bytes to the host, but nothing has written %" PRIu64
                   " of them, the first at byte %" PRIu64,
                   copy->bytes, gaps.bytes, gaps.first);
  finding.is_warning = true;
  bool is_tail = gaps.first && gaps.first + gaps.bytes == copy->bytes;
  finding_set_remedy(&finding, "%s",
                     is_tail
                         ? "If all of them are results, the kernel stops short. Round the number "
                           "of blocks up, as in (n + threads - 1) / threads, and check its bound."
                         : "If all of them are results, check the kernel's index, and that it "
                           "was given this buffer.");
  findings_add(device->findings, finding);
}

void check_download(InitDevice *device, const HostCopy *copy) {
  const WrittenBytes *source = allocation_table_get(&device->written, copy->from_allocation);
  device->has_fetched = true;
  if (source->is_all_initialized || allocation_is_host_visible(source->allocation)) return;
  uint64_t start = copy->from - source->allocation->address, end = start + copy->bytes;
  Gaps gaps = {0};
  for (uint64_t at = start; (at = bitmap_find(source->initialized, at, end, false)) < end;) {
    uint64_t after = bitmap_find(source->initialized, at, end, true);
    if (source->tainted) use_tainted_words(device, source, at, after);
    if (!gaps.runs++) gaps.first = at - start;
    gaps.bytes += after - at;
    if (gaps.longest < after - at) gaps.longest = after - at;
    at = after;
  }
  if (!gaps.runs || held_release(&device->held, device->findings, place_on_host(copy->host_site),
                                 "the result is fetched here"))
    return;
  // A program that only times its copies launches nothing.
  if (copy->host_site && device->has_launched && !source->is_doubtful &&
      is_beyond_padding(gaps, copy->bytes) && !is_explained(device->findings))
    warn_of_gaps(device, copy, gaps);
}

void note_left_behind(InitDevice *device, const WrittenBytes *buffer) {
  if (device->has_fetched || !buffer || !buffer->tainted || buffer->is_all_initialized) return;
  uint64_t end = buffer->allocation->size;
  for (uint64_t at = 0, after; (at = bitmap_find(buffer->initialized, at, end, false)) < end;
       at = after) {
    after = bitmap_find(buffer->initialized, at, end, true);
    use_tainted_words(device, buffer, at, after);
  }
  held_release(&device->held, &device->left_behind, (Place){0}, NULL);
}

void report_left_behind(InitDevice *device) {
  for (size_t i = 0; i < device->written.count && device->held.count && !device->has_fetched; i++)
    note_left_behind(device, device->written.items[i]);
  if (!device->has_fetched && !findings_error_count(device->findings))
    findings_merge(device->findings, &device->left_behind);
  findings_free(&device->left_behind);
}
