// Static analysis: what can be told of a kernel's instructions before it runs.
#pragma once

#include "common/diag/finding.h"
#include "common/emulator/ir/kernel.h"

typedef enum {
  STRENGTH_PLAIN,
  STRENGTH_VOLATILE, // also accesses that bypass the first-level cache, such as __ldcg
  STRENGTH_ATOMIC,   // read-modify-writes, and loads and stores that name a memory order
} Strength;

// How an instruction passes on a value that was never initialized.
typedef enum {
  PROPAGATION_COMPUTES, // the result is uninitialized if any input is
  PROPAGATION_COPIES,   // it is its inputs' bytes rearranged, and uninitialized only if all are
  PROPAGATION_MASKS,    // logic on predicates, where one sound input may settle the result
  PROPAGATION_POOLS,    // the result is uninitialized if any lane's input is
} Propagation;

// Operations after which some bits of an uninitialized value may be known.
typedef enum {
  BITWISE_NONE,
  BITWISE_AND,
  BITWISE_OR,
  BITWISE_XOR, // also `not`
  BITWISE_SHIFT_LEFT,
  BITWISE_SHIFT_RIGHT, // with zeros
} Bitwise;

typedef struct {
  uint32_t line; // in KernelAnalysis.lines
  Strength strength;
  Propagation propagation;
  Bitwise bitwise;    // also of an atomic
  uint8_t bits;       // the width of what that works on
  bool may_drop_bits; // so that an unset variable need not affect its result

  // For loads and atomics: what becomes of the value.
  bool is_used;
  bool decides;        // it feeds a branch, or may after passing through memory
  bool polls;          // that branch ends or repeats a loop
  bool spins;          // it is a plain load that a loop waits on, which the compiler may do once
  bool is_callee;      // it is the address of a function that is then called
  bool is_a_peek;      // perhaps a look before an atomic: `if (v > *max) atomicMax(max, v)`
  bool is_a_guess;     // it is what a compare-and-swap expects to find
  uint32_t last_alike; // for an atomic, the last site with the same opcode

  bool merges_lanes; // lanes that want the same word of shared memory are served together
  bool is_mbarrier;
  bool starts_copy;       // the store of a cp.async
  bool hands_over_copies; // to an mbarrier
  bool is_tested_first;   // a store behind a look at its own element: `if (!seen[v]) seen[v] = 1`
  bool updates;           // a store to an element that the thread has loaded: `*sum += x`
  bool overwrites;        // an atomic that ignores the old value
  bool leads_to_call;     // a store to local memory on a line with a call: printf's arguments
} SiteAnalysis;

typedef struct {
  const Kernel *kernel;
  SiteAnalysis *sites;
  Place *lines; // the different lines of the student's own code; the module owns the file names
  size_t line_count;
  bool is_library; // such as one of CUB's
  bool fences_device;
  bool polls_shared;
  bool has_fence, takes_locks, spins;
} KernelAnalysis;

KernelAnalysis *analyze_kernel(const Kernel *kernel);
void analysis_free(KernelAnalysis *analysis);

static inline const SiteAnalysis *analysis_of(const KernelAnalysis *analysis, const Site *site) {
  return &analysis->sites[site->index];
}

static inline uint32_t site_line(const KernelAnalysis *analysis, const Site *site) {
  return analysis_of(analysis, site)->line;
}

static inline Place site_place(const KernelAnalysis *analysis, const Site *site) {
  return analysis->lines[site_line(analysis, site)];
}

// Whether one thread would reach the same address with both, as far as their operands tell.
static inline bool sites_share_address(const Site *a, const Site *b) {
  return a->address_register == b->address_register && a->address_offset == b->address_offset &&
         a->space == b->space;
}

// Whether a thread at `from` may get to the later site `to` without going back.
bool site_leads_to(const Kernel *kernel, const Site *from, const Site *to);

static inline bool site_releases(const Site *site) {
  return site->ordering == ORDER_RELEASE || site->ordering == ORDER_ACQUIRE_RELEASE;
}
