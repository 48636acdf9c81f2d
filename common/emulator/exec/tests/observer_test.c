// What the interpreter tells a list of observers, and what they can ask of it.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <omp.h>

#include "common/base/memory.h"
#include "common/emulator/exec/tests/small_kernel.h"

static void attach(Launch *launch, const KernelObserver *table, void *state) {
  launch->observers[launch->observer_count++] = (AttachedObserver){table, state};
}

static void keep_store_count(void *context, const SiteCount *counts) {
  const Kernel *kernel = module_kernel(rig.module, "k", &rig.error);
  for (size_t i = 0; i < kernel->site_count; i++)
    if (kernel->sites[i].kind == SITE_STORE) *(SiteCount *)context = counts[i];
}

static void counts_leave_out_lanes_that_are_turned_off(void **state) {
  (void)state;
  SiteCount count = {0};
  Launch launch = shape(3, 40);
  static const KernelObserver counter = {.counts = keep_store_count};
  attach(&launch, &counter, &count);
  run_cleanly("", "setp.lt.u32 %p, %t, 35; @%p st.u32 [%at], 1;", launch);
  assert_int_equal(count.executions, 3 * 2);
  assert_int_equal(count.lanes, 3 * 35);
}

static void log_access(void *log, const Access *access) {
  static const char *const spaces[] = {"", "global", "shared", "local", "constant", "parameter"};
  uint32_t lane = 31 - (uint32_t)__builtin_clz(access->actor.lanes), word;
  memcpy(&word, access->memory + lane * access->lane_stride + access->deltas[lane], sizeof word);
  text_append(log, "%s %s+%d=%d; ", access->actor.site->kind == SITE_LOAD ? "ld" : "st",
              spaces[access->space], (int)access->start, (int)word);
}

static void each_space_goes_to_its_own_callback(void **state) {
  (void)state;
  static const KernelObserver tables[] = {
      {.access = log_access}, {.local_access = log_access}, {.constant_access = log_access}};
  Text logs[COUNT_OF(tables)] = {0};
  Launch launch = shape(1, 3);
  for (size_t i = 0; i < COUNT_OF(tables); i++) attach(&launch, &tables[i], &logs[i]);
  run_cleanly(
      ".const .u32 c[2] = {5, 6}; .shared .u32 s;",
      ".local .u32 l[2]; st.local.u32 [l+4], %t; cvta.local.u64 %rd0, l; ld.u32 %r0, [%rd0+4];"
      "ld.const.u32 %r1, [c+4]; cvta.param.u64 %rd1, buffer; ld.u32 %r2, [%rd1];"
      "st.shared.u32 [s], %r0; st.u32 [%at+8], %r1;",
      launch);
  assert_string_equal(text_string(&logs[0]), "st shared+0=-1; st global+8=0; ");
  assert_string_equal(text_string(&logs[1]), "st local+4=-1; ld local+4=2; ");
  assert_string_equal(text_string(&logs[2]), "ld constant+4=6; ld parameter+0=0; ");
  for (size_t i = 0; i < COUNT_OF(tables); i++) text_free(&logs[i]);
}

// Each worker counts in memory of its own, and adds to the launch's at its end.
typedef struct SiteSums {
  uint64_t by_basic_block, by_site, blocks, accesses, workers;
  struct SiteSums *launch;
} SiteSums;

static void *begin_sums(void *launch, const EventOrder *now) {
  (void)now;
  SiteSums *sums = allocate(1, sizeof *sums);
  sums->launch = launch;
  return sums;
}

static void end_sums(void *state) {
  SiteSums *sums = state;
  sums->launch->by_basic_block += sums->by_basic_block;
  sums->launch->blocks += sums->blocks;
  sums->launch->accesses += sums->accesses;
  sums->launch->workers++;
  free(sums);
}

static void add_block(void *sums) { ((SiteSums *)sums)->blocks++; }

static void add_access(void *sums, const Access *access) {
  ((SiteSums *)sums)->accesses += lane_count(access->actor.lanes);
}

static void add_basic_block(void *sums, const BasicBlockRun *run) {
  ((SiteSums *)sums)->by_basic_block += run->site_count;
}

static void add_sites(void *sums, const SiteCount *counts) {
  for (size_t i = 0; i < module_kernel(rig.module, "k", &rig.error)->site_count; i++)
    ((SiteSums *)sums)->by_site += counts[i].executions;
}

static bool is_even(void *sums, uint64_t index) {
  (void)sums;
  return index % 2 == 0;
}

static void an_observer_has_state_for_each_worker_and_may_decline_accesses(void **state) {
  (void)state;
  KernelObserver every = {.worker_begin = begin_sums,
                          .worker_end = end_sums,
                          .block_end = add_block,
                          .access = add_access,
                          .basic_block = add_basic_block,
                          .counts = add_sites},
                 even = every;
  even.wants_accesses = is_even;
  SiteSums all = {0}, half = {0};
  Launch launch = shape(400, 70);
  attach(&launch, &even, &half);
  attach(&launch, &every, &all);
  run_cleanly("",
              "mov.u32 %r0, 0; L: add.u32 %r0, %r0, 9; setp.lt.u32 %p, %r0, %t; @%p bra L;"
              "red.add.u32 [%base], 1;",
              launch);
  assert_int_equal(all.workers, MANY_WORKERS);
  assert_int_equal(all.blocks, 400);
  assert_int_equal(all.by_basic_block, result.instructions);
  assert_int_equal(all.by_site, result.instructions);
  assert_int_equal(all.accesses, 400 * 70);
  assert_int_equal(half.accesses, 200 * 70);
  assert_int_equal(half.by_basic_block, result.instructions);
}

// Each choice depends on what the blocks so far have done.
static uint64_t choose_by_the_sum(void *state, uint64_t candidate) {
  (void)state;
  return candidate + 10 * (uint64_t)buffer[0];
}

static void an_observer_chooses_the_blocks_of_a_sampled_launch(void **state) {
  (void)state;
  static const KernelObserver sampler = {.next_block = choose_by_the_sum};
  static const char *const bodies[] = {"red.add.u32 [%base], %b;",
                                       "red.add.u32 [%base], %b; membar.gl;"};
  for (size_t i = 0; i < COUNT_OF(bodies); i++) {
    Launch launch = shape(1000, 1);
    attach(&launch, &sampler, NULL);
    run_cleanly("", bodies[i], launch);
    assert_int_equal(buffer[0], 999 * 1000 / 2);
    launch.is_sampled = true;
    run_cleanly("", bodies[i], launch);
    assert_int_equal(buffer[0], 0 + 1 + 12 + 143);
  }
}

// What a debugger would keep.
typedef struct {
  const KernelObserver *table;
  const char *breakpoint; // the start of an opcode; NULL to trace without stopping
  Actor stop;
  Text trace;
} Stepper;

static void trace_warp(void *state, const Actor *actor) {
  observer_trace(((Stepper *)state)->table, actor, true);
}

static void stop_at_breakpoint(void *state, const Actor *actor) {
  Stepper *stepper = state;
  text_append(&stepper->trace, "%d.%u@%u:%x ", (int)actor->block, actor->warp, actor->site->index,
              actor->lanes);
  if (!stepper->breakpoint || !starts_with(actor->site->opcode, stepper->breakpoint)) return;
  stepper->stop = *actor;
  observer_suspend(actor);
}

static const KernelObserver stepping = {.warp_begin = trace_warp,
                                        .before_step = stop_at_breakpoint};

static RunningLaunch *start_stepping(Stepper *stepper, const char *body, Launch launch) {
  stepper->table = &stepping;
  launch.max_workers = 1;
  attach(&launch, &stepping, stepper);
  launch = load_kernel(".shared .u32 s[64];", body, launch);
  return launch_start(&launch);
}

static void a_warp_stops_just_before_an_instruction(void **state) {
  (void)state;
  Stepper stepper = {.breakpoint = "st.global"};
  RunningLaunch *running =
      start_stepping(&stepper, "st.u32 [%at], 1;\n\nst.global.u32 [%at], 2;", shape(1, 33));
  for (uint32_t warp = 0; warp < 2; warp++) {
    assert_true(launch_resume(running, ENDLESS_PATIENCE).is_suspended);
    assert_int_equal(stepper.stop.warp, warp);
    assert_int_equal(stepper.stop.site->ptx_line, 6);
    assert_int_equal(buffer[0], 1 + warp);
    assert_int_equal(buffer[WARP_LANES], warp);
  }
  assert_true(launch_resume(running, ENDLESS_PATIENCE).is_finished);
  assert_int_equal(launch_finish(running, true).fault.kind, FAULT_NONE);
  assert_int_equal(buffer[WARP_LANES], 2);
  text_free(&stepper.trace);
}

// The second has blocks that wait for each other, and a result that depends on the lanes' order.
static const char *const STEPPED_BODIES[] = {
    "mov.u32 %r0, 0; L: add.u32 %r0, %r0, 9; setp.lt.u32 %p, %r0, %t; @%p bra L;"
    "shl.b32 %r1, %t, 2; mov.u32 %r2, s; add.u32 %r1, %r1, %r2; st.shared.u32 [%r1], %r0; bar.sync "
    "0;"
    "ld.shared.u32 %r3, [s+140]; shfl.sync.down.b32 %r4, %r0, 1, 31, -1; ld.u32 %r5, [%at];"
    "ld.u32 %r6, [%at+4]; mad.lo.u32 %r5, %r5, %r3, %r4; add.u32 %r5, %r5, %r6; st.u32 [%at], %r5;",
    "red.add.u32 [%base], 1; W: ld.acquire.gpu.u32 %r0, [%base]; setp.lt.u32 %p, %r0, 120; @%p bra "
    "W;"
    "L: atom.cas.b32 %r0, [%base+4], 0, 1; setp.ne.u32 %p, %r0, 0; @%p bra L; ld.u32 %r1, "
    "[%base+8];"
    "mad.lo.u32 %r1, %r1, 3, %t; st.u32 [%base+8], %r1; atom.exch.b32 %r0, [%base+4], 0;"};

static void stopping_at_every_instruction_changes_nothing(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(STEPPED_BODIES); i++) {
    Launch launch = shape(3, 40);
    launch.max_workers = 1;
    run_cleanly(".shared .u32 s[64];", STEPPED_BODIES[i], launch);
    uint32_t expected[BUFFER_WORDS];
    memcpy(expected, buffer, sizeof expected);
    uint64_t instructions = result.instructions, stops = 0;

    Stepper steppers[] = {{.breakpoint = NULL}, {.breakpoint = ""}};
    for (Stepper *stepper = steppers; stepper < steppers + COUNT_OF(steppers); stepper++) {
      RunningLaunch *running = start_stepping(stepper, STEPPED_BODIES[i], launch);
      while (launch_resume(running, ENDLESS_PATIENCE).is_suspended) stops++;
      assert_int_equal(launch_finish(running, true).instructions, instructions);
      assert_memory_equal(buffer, expected, sizeof expected);
    }
    assert_in_range(stops, instructions / 2, instructions);
    assert_string_equal(text_string(&steppers[0].trace), text_string(&steppers[1].trace));
    text_free(&steppers[0].trace);
    text_free(&steppers[1].trace);
  }
}

static void stop_after_access(void *state, const Access *access) {
  (void)state;
  observer_suspend(&access->actor);
}

static void a_warp_can_be_stopped_at_its_last_access_and_left_there(void **state) {
  (void)state;
  static const KernelObserver watchpoint = {.access = stop_after_access};
  Launch launch = shape(MANY_WORKERS, 64);
  attach(&launch, &watchpoint, NULL);
  launch = load_kernel("", "red.add.u32 [%base], 1;", launch);
  RunningLaunch *running = launch_start(&launch);
  assert_true(launch_resume(running, ENDLESS_PATIENCE).is_suspended);
  assert_int_equal(buffer[0], MANY_WORKERS * WARP_LANES);
  assert_int_equal(launch_finish(running, true).fault.kind, FAULT_NONE);
}

static void count_steps(void *steps, const InstructionStep *step) {
  (void)step;
  ++*(int *)steps;
}

static void only_the_observer_that_traces_a_warp_gets_its_steps(void **state) {
  (void)state;
  static const KernelObserver bystander = {.step = count_steps};
  int steps = 0;
  Stepper stepper = {.table = &stepping};
  Launch launch = shape(1, 1);
  attach(&launch, &bystander, &steps);
  attach(&launch, &stepping, &stepper);
  run_cleanly("", "st.u32 [%at], 1;", launch);
  assert_int_not_equal(stepper.trace.length, 0);
  assert_int_equal(steps, 0);
  text_free(&stepper.trace);
}

static void ignore_invalid_access(void *state, const InvalidAccess *invalid) {
  (void)state;
  (void)invalid;
}

static void merely_watching_does_not_save_a_kernel_from_its_fault(void **state) {
  (void)state;
  static const KernelObserver watcher = {.invalid_access = ignore_invalid_access};
  Launch launch = shape(1, 1);
  attach(&launch, &watcher, NULL);
  run_with("", "st.u32 [%base+-4], 1;", launch);
  assert_int_equal(result.fault.kind, FAULT_ILLEGAL_ADDRESS);
  launch.survives_errors = true;
  run_cleanly("", "st.u32 [%base+-4], 1;", launch);
}

int main(void) {
  omp_set_num_threads(MANY_WORKERS);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(counts_leave_out_lanes_that_are_turned_off),
      cmocka_unit_test(each_space_goes_to_its_own_callback),
      cmocka_unit_test(an_observer_has_state_for_each_worker_and_may_decline_accesses),
      cmocka_unit_test(an_observer_chooses_the_blocks_of_a_sampled_launch),
      cmocka_unit_test(a_warp_stops_just_before_an_instruction),
      cmocka_unit_test(stopping_at_every_instruction_changes_nothing),
      cmocka_unit_test(a_warp_can_be_stopped_at_its_last_access_and_left_there),
      cmocka_unit_test(only_the_observer_that_traces_a_warp_gets_its_steps),
      cmocka_unit_test(merely_watching_does_not_save_a_kernel_from_its_fault),
  };
  return cmocka_run_group_tests(tests, NULL, forget_last_run);
}
