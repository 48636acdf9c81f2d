#include "common/emulator/device/page_protection.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/base/memory.h"

// A program that never asks for its changes must not fill the device's memory with them.
enum { MAX_WAITING_CHANGES = 1 << 22 };

static uint64_t page_bytes(void) { return (uint64_t)sysconf(_SC_PAGESIZE); }
uint64_t page_floor(uint64_t address) { return address & -page_bytes(); }
uint64_t page_ceiling(uint64_t address) { return page_floor(address + page_bytes() - 1); }

static void change(PageProtection *protection, PageChange pages) {
  if (protection->change_count < MAX_WAITING_CHANGES)
    *APPEND(protection->changes, protection->change_count) = pages;
}

static bool overlap(PageChange a, PageChange b) {
  return a.address < b.address + b.bytes && b.address < a.address + a.bytes;
}

// Gives `pages` their state, except where a range needs a stricter one.
static void set_pages(PageProtection *protection, PageChange pages) {
  change(protection, pages);
  for (PageState state = pages.state + 1; state <= PAGES_CLOSED; state++) {
    for (size_t i = 0; i < protection->count; i++) {
      PageChange other = protection->ranges[i].pages;
      if (other.state != state || !overlap(pages, other)) continue;
      uint64_t start = pages.address > other.address ? pages.address : other.address;
      uint64_t end = pages.address + pages.bytes, other_end = other.address + other.bytes;
      change(protection, (PageChange){start, (end < other_end ? end : other_end) - start, state});
    }
  }
}

// A system call such as read() fails on a protected page rather than faulting. So pages that the
// work only partly covers are left open, unless it covers no whole page.
static PageChange pages_of(const Touch *touch, const Allocation *allocation) {
  uint64_t end = touch->address + touch->bytes;
  if (end == allocation->address + allocation->size) end = page_ceiling(end);
  uint64_t first = page_ceiling(touch->address), last = page_floor(end);
  if (first >= last) first = page_floor(touch->address), last = page_ceiling(end);
  return (PageChange){first, last - first,
                      touch->kind == TOUCH_READ ? PAGES_READ_ONLY : PAGES_CLOSED};
}

static bool is_same_range(const ProtectedRange *a, const ProtectedRange *b) {
  return a->touch.address == b->touch.address && a->touch.bytes == b->touch.bytes &&
         a->touch.kind == b->touch.kind && a->work.id.channel == b->work.id.channel;
}

void protection_add(PageProtection *protection, const Allocation *allocation, const Touch *touch,
                    const WorkOrigin *work) {
  ProtectedRange range = {pages_of(touch, allocation), *touch, *work};
  size_t i = 0;
  while (i < protection->count && !is_same_range(&protection->ranges[i], &range)) i++;
  if (i == MAX_PROTECTED_RANGES) return;
  protection->ranges[i] = range;
  if (i < protection->count) return;
  protection->count++;
  set_pages(protection, range.pages);
}

static void lift(PageProtection *protection, size_t index) {
  PageChange pages = protection->ranges[index].pages;
  protection->ranges[index] = protection->ranges[--protection->count];
  pages.state = PAGES_OPEN;
  set_pages(protection, pages);
}

void protection_retire(PageProtection *protection, const StreamClock *host) {
  for (size_t i = protection->count; i-- > 0;)
    if (comes_before(protection->ranges[i].work.id, host)) lift(protection, i);
}

void protection_unmap(PageProtection *protection, uint64_t address, uint64_t bytes) {
  PageChange pages = {address, page_ceiling(bytes), PAGES_UNMAPPED};
  for (size_t i = protection->count; i-- > 0;)
    if (overlap(protection->ranges[i].pages, pages))
      protection->ranges[i] = protection->ranges[--protection->count];
  change(protection, pages);
}

void protection_free(PageProtection *protection) {
  free(protection->changes);
  protection->changes = NULL;
  protection->change_count = protection->changes_sent = 0;
}

size_t protection_take_changes(PageProtection *protection, void *to, size_t capacity) {
  size_t count = protection->change_count - protection->changes_sent;
  if (count > capacity) count = capacity;
  if (count) memcpy(to, protection->changes + protection->changes_sent, count * sizeof(PageChange));
  protection->changes_sent += count;
  if (protection->changes_sent == protection->change_count) protection_free(protection);
  return count;
}

bool protection_admit_host(PageProtection *protection, uint64_t address, bool *is_write,
                           ProtectedRange *race) {
  PageChange page = {page_floor(address), page_bytes(), PAGES_OPEN};
  bool is_closed = false, is_race = false;
  for (size_t i = 0; i < protection->count; i++) {
    PageChange pages = protection->ranges[i].pages;
    is_closed |= pages.state == PAGES_CLOSED && overlap(pages, page);
  }
  *is_write |= !is_closed;
  for (size_t i = protection->count; i-- > 0;) {
    const ProtectedRange *range = &protection->ranges[i];
    if (address - range->touch.address >= range->touch.bytes) continue;
    if (!*is_write && range->touch.kind == TOUCH_READ) continue;
    if (!is_race) *race = *range;
    is_race = true;
    lift(protection, i);
  }
  change(protection, page);
  return is_race;
}
