#include "common/emulator/observers/memcheck/memcheck.h"

#include <inttypes.h>

#include "common/emulator/observers/shared/causes.h"
#include "common/emulator/observers/shared/wording.h"

// Linux puts a program's data between these. Anything lower is a null pointer plus an index.
#define LOWEST_HOST_ADDRESS UINT64_C(0x400000)
#define HIGHEST_HOST_ADDRESS (UINT64_C(1) << 48)

static bool is_host_address(const InvalidAccess *invalid) {
  return (invalid->space == SPACE_GLOBAL || invalid->space == SPACE_GENERIC) &&
         invalid->address >= LOWEST_HOST_ADDRESS && invalid->address < HIGHEST_HOST_ADDRESS &&
         !is_device_address(invalid->address);
}

static FindingKind kind_of(const InvalidAccess *invalid) {
  if (invalid->kind == INVALID_FREED) return FINDING_USE_AFTER_FREE;
  if (invalid->kind == INVALID_MISALIGNED) return FINDING_MISALIGNED;
  if (invalid->kind == INVALID_WILD && is_host_address(invalid)) return FINDING_HOST_POINTER;
  return FINDING_OUT_OF_BOUNDS;
}

// Each of these finishes a message that so far says who does what, and returns the remedy.

static const char *explain_outside(Text *message, const InvalidAccess *invalid,
                                   const Object *object) {
  // A wide access may start inside; name its first element that is not.
  int64_t offset = invalid->offset;
  while (offset >= 0 && (uint64_t)offset + object->element_bytes <= object->size)
    offset += (int64_t)object->element_bytes;
  say_element(message, object, offset);
  if (object->name.length)
    text_append(message, ", but %s has ", object_title(object));
  else
    text_append(message, ", which has ");
  say_size(message, object);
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
                                 const Object *object) {
  say_element(message, object, invalid->offset);
  text_append(message, ", but that memory has been freed");
  return "Free a buffer only after the last launch that uses it, and do not keep old copies of "
         "its pointer.";
}

static const char *explain_misaligned(Text *message, const InvalidAccess *invalid,
                                      const Object *object) {
  text_append(message, "%u bytes at ", invalid->size);
  if (invalid->allocation || invalid->variable)
    text_append(message, "byte %" PRId64 " of %s", invalid->offset, object_title(object));
  else
    text_append(message, "address 0x%" PRIx64, invalid->address);
  text_append(message, ", but such an access must start at a multiple of %u", invalid->size);
  return "A pointer may be cast to a wider type, such as float4, only where its address is a "
         "multiple of that type's size. Handle the elements before that point one at a time.";
}

static const char *explain_wild(Text *message, const InvalidAccess *invalid) {
  if (is_host_address(invalid)) {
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

static const char *explain(Text *message, const InvalidAccess *invalid, const Object *object) {
  switch (invalid->kind) {
  case INVALID_OUT_OF_BOUNDS: return explain_outside(message, invalid, object);
  case INVALID_FREED: return explain_freed(message, invalid, object);
  case INVALID_MISALIGNED: return explain_misaligned(message, invalid, object);
  case INVALID_WILD: return explain_wild(message, invalid);
  case INVALID_READ_ONLY:
    text_append(message, "%s, which kernels may only read", object_title(object));
    return "Fill __constant__ memory from the host with cudaMemcpyToSymbol, or use __device__.";
  case INVALID_WRONG_SPACE: break;
  }
  text_append(message, "one of its own local variables");
  return "Atomics work on global and shared memory only. No other thread can see a local "
         "variable, so a plain update will do.";
}

void strays_report(Watch *watch, const InvalidAccess *invalid, const Buffer *buffer) {
  const Actor *actor = &invalid->actor;
  uint32_t lane = lowest_lane(actor->lanes);
  CauseKey key = {.kind = kind_of(invalid), .site = actor->site};
  watch->explained_fault |= invalid->is_fatal;
  if (causes_repeat(watch, key, lane)) return;

  Object object = buffer ? object_of_buffer(watch, buffer, actor->site)
                         : object_of_variable(invalid->variable, invalid->space,
                                              invalid->object_size, actor->site);
  const WatchedBlock *block = actor->block;
  Text message = {0};
  say_thread_of_block(&message, watch, actor_thread(actor, lane), block->order.index);
  text_append(&message, " %s ", access_verb(actor->site));
  const char *remedy = explain(&message, invalid, &object);

  Finding *finding = causes_add(watch, key, actor, lane, &message);
  finding_set_remedy(finding, "%s", remedy);
  object_finish(&object, finding);
  if (buffer && buffer->freed_at)
    finding_add_note(finding, place_on_host(buffer->freed_at), "it was freed here");
  if (key.kind == FINDING_HOST_POINTER)
    finding_add_note(finding, place_on_host(watch->host_site), "the kernel was launched here");
}

static uint64_t index_in(Dim3 shape, Dim3 at) {
  return at.x + (at.y + (uint64_t)at.z * shape.y) * shape.x;
}

// A failed assert or a trap is the program's own verdict, and the runtime returns it as an error.
void strays_report_fault(Watch *watch, const Fault *fault) {
  CauseKey key = {.kind = FINDING_OUT_OF_BOUNDS, .site = fault->site};
  const char *remedy = NULL;
  switch (fault->kind) {
  case FAULT_HANG:
    key.kind = FINDING_HANG;
    remedy = "Check that the loop's condition can become false: a step that is 0, an unsigned "
             "counter tested with >= 0, or a flag that nobody sets. Blocks may wait only for "
             "blocks that have already started.";
    break;
  case FAULT_DEADLOCK:
    key.kind = FINDING_BARRIER;
    remedy = "Every thread that a barrier waits for must reach it. Move it out of the branch or "
             "loop that only some threads take.";
    break;
  case FAULT_STACK_OVERFLOW:
    remedy = "A thread's stack is small. Check that the recursion ends, or turn it into a loop.";
    break;
  case FAULT_ILLEGAL_ADDRESS:
  case FAULT_MISALIGNED_ADDRESS:
    if (watch->explained_fault) return;
    if (fault->kind == FAULT_MISALIGNED_ADDRESS) key.kind = FINDING_MISALIGNED;
    break;
  default: return;
  }
  const Launch *launch = watch->launch;
  Text message = {0};
  text_append(&message, "%s (", fault->message);
  say_thread_of_block(&message, watch, (uint32_t)index_in(launch->block, fault->thread),
                      index_in(launch->grid, fault->block));
  text_append(&message, ")");
  Finding *finding = causes_add(watch, key, NULL, 0, &message);
  if (remedy) finding_set_remedy(finding, "%s", remedy);
}
