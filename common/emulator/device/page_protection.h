// Keeps the host out of pinned and managed pages that work in flight uses, so that a race with it
// shows as a fault. The shim makes the changes.
#pragma once

#include "common/emulator/abi/protocol.h"
#include "common/emulator/device/work.h"

// Further ranges go unprotected.
enum { MAX_PROTECTED_RANGES = 256 };

typedef struct {
  PageChange pages;
  Touch touch;
  WorkOrigin work;
} ProtectedRange;

typedef struct {
  ProtectedRange ranges[MAX_PROTECTED_RANGES];
  size_t count;
  PageChange *changes; // for the program to make, in this order
  size_t change_count, changes_sent;
} PageProtection;

uint64_t page_floor(uint64_t address);
uint64_t page_ceiling(uint64_t address);

void protection_add(PageProtection *protection, const Allocation *allocation, const Touch *touch,
                    const WorkOrigin *work);

// Lifts that of all the work that comes before `host`.
void protection_retire(PageProtection *protection, const StreamClock *host);

// Takes freed pinned or managed memory away from the program.
void protection_unmap(PageProtection *protection, uint64_t address, uint64_t bytes);

// Opens the page at which the host faulted. Returns whether that very byte is in use, and then
// gives the range in `race`. `is_write` becomes true where the page shows that it must have been.
bool protection_admit_host(PageProtection *protection, uint64_t address, bool *is_write,
                           ProtectedRange *race);

// Moves the next `capacity` changes at most to `to`, and returns how many.
size_t protection_take_changes(PageProtection *protection, void *to, size_t capacity);

void protection_free(PageProtection *protection);
