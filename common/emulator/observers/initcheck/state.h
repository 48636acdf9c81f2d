// Uninitialised values. Loading one is not yet a mistake: it may be padding, or belong to a thread
// whose result is thrown away. So junk is followed through registers and memory, and is reported,
// at the load that it came from, once it affects a branch, an address or a result.
#pragma once

#include "common/emulator/observers/watch.h"

enum { ALL_BYTES_MISSING = 0xff };

// Where one lane's junk came from.
typedef struct Origin {
  uint64_t address; // global, or an offset in shared memory; for a shuffle, the lane that it read
  uint32_t site;
  uint16_t thread;
  uint8_t missing; // a bit for each byte of the value; 0 if this is no junk
  bool is_shared : 1;
  bool is_variable : 1; // one that was never set; `site` is then the first to compute with it
  bool is_computed : 1; // no longer a mere copy
  bool is_suspect : 1;  // too much was unwritten for it to be padding, so even a copy is a mistake
} Origin;

typedef struct {
  LaneMask lanes; // that hold junk
  Origin origins[WARP_LANES];
} RegisterTaint;

typedef struct WarpTaint {
  RegisterTaint **registers; // by number; NULL for those that never held junk
  uint32_t dirty_count;      // of those that hold some now
  // What the instruction under way has loaded, for each of its outputs.
  RegisterTaint incoming[MAX_ACCESS_ELEMENTS];
  Origin (*local)[WARP_LANES]; // for each word of local memory
  size_t local_words;
} WarpTaint;

// junk_memory.c: the bytes that have been written.
void junk_begin_block(const Watch *watch, WatchedBlock *block);
void junk_free_block(const Watch *watch, WatchedBlock *block);
void junk_check_access(Watch *watch, const Request *request);
// Where the junk in a word of shared memory came from.
Origin *junk_origin_of_word(const Watch *watch, WatchedBlock *block, uint64_t offset);

// junk_copies.c: asynchronous copies to shared memory.
void junk_start_copy(Watch *watch, const Request *request);
void junk_copy_step(const Watch *watch, const Actor *actor, CopyStep step, uint64_t groups_left);
void junk_free_copies(WatchedBlock *block);

// junk_registers.c: the values on their way through a warp.

// Puts junk in the variables that the kernel may read before it sets them.
void junk_begin_warp(const Watch *watch, const Actor *actor);
// Notes junk for an output of the instruction under way, and starts to trace the warp.
void junk_arrives(const Watch *watch, const Actor *actor, uint32_t output, uint32_t lane,
                  Origin origin);
// NULL if the lane holds no junk there.
const Origin *junk_in(const WarpTaint *junk, uint32_t reg, uint32_t lane);
void junk_step(Watch *watch, const InstructionStep *step);
void junk_free_warp(const Watch *watch, WarpTaint *junk);

// junk_report.c: `user` is where the value mattered.
void junk_report(Watch *watch, const Origin *origin, const Actor *user, uint32_t lane);
