// Keeps the host out of pinned and managed pages that unfinished work uses, and explains the faults
// that the host then has, there or in device memory.
#pragma once

#include "common/emulator/device/history.h"
#include "common/emulator/device/regions.h"

// Further ranges go unguarded.
enum { MAX_GUARDS = 256 };

typedef struct {
  PageChange pages;
  Touch touch;
  Stamp stamp;
  uint32_t site;
  char work_name[MAX_WORK_NAME_BYTES];
} Guard;

typedef struct {
  Guard items[MAX_GUARDS];
  size_t count;
  PageChange *changes; // for the program to make, in this order
  size_t change_count, changes_sent;
} Guards;

void guards_add(Guards *guards, const Regions *regions, const Work *work);

// Lifts the guards of all the work that comes before `host`.
void guards_retire(Guards *guards, const Moment *host);

// Takes freed pinned or managed memory away from the program.
void guards_unmap(Guards *guards, uint64_t address, uint64_t bytes);
void guards_free(Guards *guards);

CudaStatus guards_send_changes(const struct ApiCall *call);
CudaStatus guards_explain_fault(const struct ApiCall *call);
