// Finds room for the device's addresses among the program's own. The places are tried in a fixed
// order, so that a program gets the same addresses on every run.
#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "common/emulator/cudart/shim.h"

enum { PLACES_FOR_EACH_SIZE = 16, LARGEST_PAGE_BYTES = 1 << 16 };

DeviceRange shim_device_range;

static void *map_nothing(uint64_t address, uint64_t bytes, int placement) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | placement;
  return mmap((void *)address, bytes, PROT_NONE, flags, -1, 0);
}

void shim_unmap(uint64_t address, uint64_t bytes) { map_nothing(address, bytes, MAP_FIXED); }

// Old kernels, emulators and sanitizers may take the address as a mere hint.
static bool reserve(uint64_t address, uint64_t bytes) {
  void *got = map_nothing(address, bytes, MAP_FIXED_NOREPLACE);
  if (got == (void *)address) return true;
  if (got == MAP_FAILED) return false;
  munmap(got, bytes);
  errno = EEXIST;
  return false;
}

// `ulimit -v` forbids reserving a range, but not knowing that it is free: Linux says EEXIST before
// it says ENOMEM. So small a program will not grow into it.
static bool claim(DeviceRange range) {
  if (reserve(range.start, range.bytes)) return true;
  struct rlimit limit;
  bool is_limited =
      errno == ENOMEM && getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  return is_limited && reserve(range.start + range.bytes - LARGEST_PAGE_BYTES, LARGEST_PAGE_BYTES);
}

static DeviceRange find_range(void) {
  DeviceRange range = {USUAL_RANGE_START, LARGEST_RANGE_BYTES};
  if (claim(range)) return range;
  for (range.bytes = USUAL_RANGE_START; range.bytes >= SMALLEST_RANGE_BYTES; range.bytes /= 2) {
    for (uint64_t place = 1; place <= PLACES_FOR_EACH_SIZE; place++) {
      range.start = place * range.bytes;
      if (range.start < HOST_ADDRESS_LIMIT && claim(range)) return range;
    }
  }
  errno = ENOMEM;
  shim_give_up("the emulated device needs 16 GiB of addresses in one piece, and finds none free");
}

void shim_claim_device_range(void) { shim_device_range = find_range(); }
