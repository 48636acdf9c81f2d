#include "common/emulator/observers/memcheck/memcheck.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/observers/shared/causes.h"
#include "common/emulator/observers/shared/wording.h"

// Linux puts a program's data above this. Anything lower is a null pointer plus an index.
#define LOWEST_HOST_ADDRESS UINT64_C(0x400000)

typedef struct {
  Causes causes;
  bool has_explained_fault;
} MemcheckWorker;

static bool is_host_address(const Launch *launch, const InvalidAccess *invalid) {
  return (invalid->space == SPACE_GLOBAL || invalid->space == SPACE_GENERIC) &&
         invalid->address >= LOWEST_HOST_ADDRESS && invalid->address < HOST_ADDRESS_LIMIT &&
         !range_holds(launch->memory->range, invalid->address);
}

static FindingKind kind_of(const Launch *launch, const InvalidAccess *invalid) {
  if (invalid->kind == INVALID_FREED) return FINDING_USE_AFTER_FREE;
  if (invalid->kind == INVALID_MISALIGNED) return FINDING_MISALIGNED;
  if (invalid->kind == INVALID_WILD && is_host_address(launch, invalid))
    return FINDING_HOST_POINTER;
  return FINDING_OUT_OF_BOUNDS;
}

// Each of these finishes a message that so far says who does what, and returns the remedy.

static const char *explain_outside(Text *message, const InvalidAccess *invalid,
                                   const NamedArray *array) {
  // A wide access may start inside; name its first element that is not.
  int64_t offset = invalid->offset;
  while (offset >= 0 && (uint64_t)offset + array->element_bytes <= array->size)
    offset += (int64_t)array->element_bytes;
  say_element(message, array, offset);
  if (array->name.length)
    text_append(message, ", but %s has ", array_title(array));
  else
    text_append(message, ", which has ");
  say_size(message, array);
  if (offset < 0)
    return "The index is negative. Look for an `i - 1` at the edge, or an int that overflowed.";
  if (invalid->variable && invalid->variable->is_dynamic)
    return "An `extern __shared__` array gets its size from the launch's third argument, in bytes: "
           "<<<blocks, threads, n * sizeof(float)>>>.";
  if (invalid->space == SPACE_SHARED)
    return "A shared array belongs to one block. Index it with threadIdx rather than the global "
           "index, and make it large enough for the block that you launch.";
  if (invalid->space != SPACE_GLOBAL) return "An array of n elements has indices 0 to n - 1.";
  return "Grids are rounded up, so guard the access with `if (i < n)`. Check too that the buffer "
         "was allocated in bytes: n * sizeof(element).";
}

static const char *explain_freed(Text *message, const InvalidAccess *invalid,
                                 const NamedArray *array) {
  say_element(message, array, invalid->offset);
  text_append(message, ", but that memory has been freed");
  return "Free a buffer only after the last launch that uses it, and do not keep old copies of "
         "its pointer.";
}

static const char *explain_misaligned(Text *message, const InvalidAccess *invalid,
                                      const NamedArray *array) {
  text_append(message, "%u bytes at ", invalid->size);
  if (invalid->allocation || invalid->variable)
    text_append(message, "byte %" PRId64 " of %s", invalid->offset, array_title(array));
  else
    text_append(message, "address 0x%" PRIx64, invalid->address);
  text_append(message, ", but such an access must start at a multiple of %u", invalid->size);
  return "A pointer may be cast to a wider type, such as float4, only where its address is a "
         "multiple of that type's size. Handle the elements before that point one at a time.";
}

static const char *explain_wild(Text *message, const Launch *launch, const InvalidAccess *invalid) {
  if (is_host_address(launch, invalid)) {
    // The address itself differs from run to run.
    text_append(message, "through a pointer to host memory, which the GPU cannot reach");
    return "Allocate a device buffer with cudaMalloc, copy the data with cudaMemcpy, and pass the "
           "kernel that pointer. The same goes for pointers inside a struct.";
  }
  if (invalid->space == SPACE_SHARED || invalid->space == SPACE_LOCAL) {
    text_append(message, "far outside every %s array",
                invalid->space == SPACE_SHARED ? "shared" : "local");
    return "The index is far too large or negative. Check how it is computed.";
  }
  if (invalid->address < LOWEST_HOST_ADDRESS) {
    text_append(message, "through a null pointer");
    return "Check that cudaMalloc was called for this pointer, and that it succeeded.";
  }
  text_append(message, "address 0x%" PRIx64 ", which is near no buffer", invalid->address);
  return "The pointer was never set, or the index is far too large or negative.";
}

static const char *explain(Text *message, const Launch *launch, const InvalidAccess *invalid,
                           const NamedArray *array) {
  switch (invalid->kind) {
  case INVALID_OUT_OF_BOUNDS: return explain_outside(message, invalid, array);
  case INVALID_FREED: return explain_freed(message, invalid, array);
  case INVALID_MISALIGNED: return explain_misaligned(message, invalid, array);
  case INVALID_WILD: return explain_wild(message, launch, invalid);
  case INVALID_READ_ONLY:
    text_append(message, "%s, which kernels may only read", array_title(array));
    return "Fill __constant__ memory from the host with cudaMemcpyToSymbol, or use __device__.";
  case INVALID_WRONG_SPACE: break;
  }
  text_append(message, "one of its own local variables");
  return "Atomics work on global and shared memory only. No other thread can see a local "
         "variable, so a plain update will do.";
}

static void on_invalid_access(void *state, const InvalidAccess *invalid) {
  MemcheckWorker *worker = state;
  const LaunchContext *context = worker->causes.context;
  const Actor *actor = &invalid->actor;
  uint32_t lane = lowest_lane(actor->lanes);
  CauseKey key = {.kind = kind_of(&context->launch, invalid), .site = actor->site};
  worker->has_explained_fault |= invalid->is_fatal;
  if (causes_repeat(&worker->causes, key, lane)) return;

  const Allocation *allocation = invalid->allocation;
  NamedArray array = allocation ? array_of_allocation(context, allocation, actor->site)
                                : array_of_variable(invalid->variable, invalid->space,
                                                    invalid->object_size, actor->site);
  Text message = {0};
  say_thread_of_block(&message, &context->launch, actor_thread(actor, lane), actor->block);
  text_append(&message, " %s ", access_verb(actor->site));
  const char *remedy = explain(&message, &context->launch, invalid, &array);

  Finding *finding = causes_add(&worker->causes, key, actor, lane, &message);
  finding_set_remedy(finding, "%s", remedy);
  array_finish(&array, finding);
  uint32_t freed_at = allocation ? history_of(context, allocation)->freed_at : 0;
  if (freed_at) finding_add_note(finding, place_on_host(freed_at), "it was freed here");
  if (key.kind == FINDING_HOST_POINTER)
    finding_add_note(finding, place_on_host(context->host_site), "the kernel was launched here");
}

// A failed assert or a trap is the program's own verdict, and the runtime returns it as an error.
static void on_fault(void *state, const Fault *fault) {
  MemcheckWorker *worker = state;
  if (fault->kind == FAULT_STACK_OVERFLOW)
    causes_add_fault(
        &worker->causes, fault, FINDING_OUT_OF_BOUNDS,
        "A thread's stack is small. Check that the recursion ends, or turn it into a loop.");
  else if (fault->kind == FAULT_ILLEGAL_ADDRESS && !worker->has_explained_fault)
    causes_add_fault(&worker->causes, fault, FINDING_OUT_OF_BOUNDS, NULL);
}

static void *begin_worker(void *state, const EventOrder *now) {
  const LaunchState *launch = state;
  MemcheckWorker *worker = allocate(1, sizeof *worker);
  worker->causes = (Causes){.context = launch->context, .now = now};
  return worker;
}

static void end_worker(void *state) {
  MemcheckWorker *worker = state;
  causes_hand_over(&worker->causes);
  free(worker);
}

const Observer memcheck_observer = {
    .is_check = true,
    .kernel = {.worker_begin = begin_worker,
               .worker_end = end_worker,
               .invalid_access = on_invalid_access,
               .fault = on_fault},
};
