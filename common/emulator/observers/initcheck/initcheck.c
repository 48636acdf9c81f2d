#include "common/emulator/observers/initcheck/initcheck.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/observers/initcheck/async_copies.h"
#include "common/emulator/observers/initcheck/memory.h"
#include "common/emulator/observers/initcheck/registers.h"
#include "common/emulator/observers/shared/bitmap.h"

static void on_warp_begin(void *block, const Actor *actor) { taint_unset_variables(block, actor); }

static void on_access(void *state, const Access *access) {
  InitBlock *block = state;
  const Allocation *allocation = access->allocation;
  WrittenBytes *global =
      allocation ? allocation_table_get(block->worker->written, allocation) : NULL;
  check_initialization(&(InitRequest){access, access->actor.site, block, global});
}

static void on_copy_step(void *block, const Actor *actor, CopyStep step, uint64_t groups_left) {
  copies_step(block, actor, step, groups_left);
}

// A wrong mask is reported for what it is, and the values that come of it are not.
static void on_warp_sync(void *block, const WarpSync *sync) {
  if (sync->unnamed || sync->missing) return;
  const Actor *actor = &sync->actor;
  EACH_BIT (lane, sync->bad_sources) {
    Origin origin = {.site = actor->site->index,
                     .thread = (uint16_t)actor_thread(actor, lane),
                     .missing = ALL_BYTES_MISSING,
                     .is_suspect = true};
    taint_output(block, actor, 0, lane, origin);
  }
}

static void on_step(void *block, const InstructionStep *step) { taint_step(block, step); }

static void *create_block(void *state) {
  InitWorker *worker = state;
  InitBlock *block = allocate(1, sizeof *block);
  block->worker = worker;
  block->initialized = allocate(bitmap_bytes(worker->shared_bytes), 1);
  return block;
}

static void destroy_block(void *state) {
  InitBlock *block = state;
  free(block->initialized);
  free(block);
}

static void end_block(void *state) {
  InitBlock *block = state;
  taints_free(block);
  copies_free(block);
  free(block->origins);
  block->origins = NULL;
  memset(block->initialized, 0, bitmap_bytes(block->worker->shared_bytes));
}

static void *begin_worker(void *state, const EventOrder *now) {
  const LaunchState *launch = state;
  const LaunchContext *context = launch->context;
  const Kernel *kernel = context->launch.kernel;
  InitWorker *worker = allocate(1, sizeof *worker);
  *worker = (InitWorker){.causes = {.context = context, .now = now},
                         .table = &initcheck_observer.kernel,
                         .written = launch->device,
                         .kernel = kernel,
                         .analysis = context->analysis,
                         .shared_bytes = launch_shared_bytes(&context->launch),
                         .variables = allocate(kernel->site_count, sizeof(Variable *))};
  return worker;
}

static void end_worker(void *state) {
  InitWorker *worker = state;
  causes_hand_over(&worker->causes);
  free(worker->variables);
  free(worker);
}

static void on_allocated(void *written, const Allocation *allocation) {
  allocation_table_set(written, allocation, written_create(allocation));
}

static void on_freed(void *written, const Allocation *allocation) {
  written_free(allocation_table_get(written, allocation));
  allocation_table_set(written, allocation, NULL);
}

// Being initialized, and having been computed by a kernel, go along with a copy.
static void on_host_copy(void *written, const HostCopy *copy) {
  const Allocation *to = copy->to_allocation, *from = copy->from_allocation;
  if (!to) return;
  WrittenBytes *target = allocation_table_get(written, to);
  if (from)
    written_copy(target, copy->to - to->address, allocation_table_get(written, from),
                 copy->from - from->address, copy->bytes);
  else
    written_by_host(target, copy->to - to->address, copy->bytes);
}

static void on_marked_uninitialized(void *written, const Allocation *allocation, uint64_t offset,
                                    uint64_t bytes) {
  written_forget(allocation_table_get(written, allocation), offset, bytes);
}

static Provenance provenance(void *written, const Allocation *allocation, uint64_t offset,
                             uint64_t bytes) {
  return written_provenance(allocation_table_get(written, allocation), offset, bytes);
}

// The device's state is a table of WrittenBytes.
static void *create(const ObserverSetup *setup) {
  (void)setup;
  return allocate(1, sizeof(AllocationTable));
}

static void destroy(void *state) {
  AllocationTable *written = state;
  for (size_t i = 0; i < written->count; i++) written_free(written->items[i]);
  free(written->items);
  free(written);
}

const Observer initcheck_observer = {
    .is_check = true,
    .needs_one_worker = true, // one block may read what another has written
    .create = create,
    .destroy = destroy,
    .allocated = on_allocated,
    .freed = on_freed,
    .host_copy = on_host_copy,
    .marked_uninitialized = on_marked_uninitialized,
    .provenance = provenance,
    .kernel = {.worker_begin = begin_worker,
               .worker_end = end_worker,
               .block_create = create_block,
               .block_destroy = destroy_block,
               .block_end = end_block,
               .warp_begin = on_warp_begin,
               .access = on_access,
               .copy_step = on_copy_step,
               .warp_sync = on_warp_sync,
               .step = on_step},
};
