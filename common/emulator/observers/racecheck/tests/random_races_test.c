// The race check, with all its short cuts, against a comparison of every access with every other.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "common/emulator/observers/tests/kernels/script.h"
#include "common/emulator/observers/tests/rig.h"

enum { SCRIPTS = 3000, MAX_ACTS = 6, MAX_EVENTS = MAX_ACTS * SCRIPT_BLOCKS * SCRIPT_THREADS };

typedef struct {
  const Act *act;
  int block, thread, start;
  int barriers, syncs; // before it: of the block, and of either kind
} Event;

static int pick(int limit) { return (int)rig_random((uint32_t)limit); }

static Act random_act(int is_shared, int usual_width) {
  static const int ACTIONS[] = {ACT_LOAD,  ACT_LOAD,   ACT_LOAD,    ACT_STORE,
                                ACT_STORE, ACT_ATOMIC, ACT_BARRIER, ACT_SYNCWARP};
  Act act = {
      .action = ACTIONS[pick(8)], .is_shared = is_shared, .blocks = pick(4) ? 1 : 2 + pick(2)};
  if (act.action >= ACT_BARRIER) return (Act){.action = act.action};
  act.count = pick(2) ? 1 << pick(7) : 1 + pick(SCRIPT_THREADS);
  act.first = pick(2) ? 0 : pick(SCRIPT_THREADS - act.count + 1);
  act.width = act.action == ACT_ATOMIC ? 4 : pick(4) ? usual_width : 1 << pick(5);
  act.flip = pick(3) ? 0 : 1 << pick(6);
  act.stride = pick(4) ? 1 : pick(3);
  act.base = pick(3) ? 0 : pick(2) ? 8 * pick(9) : pick(64);
  return act;
}

static int list_events(const Act *script, Event *events) {
  int count = 0, barriers = 0, syncs = 0;
  for (const Act *act = script; act->action != ACT_END; act++) {
    barriers += act->action == ACT_BARRIER;
    syncs += act->action >= ACT_BARRIER;
    for (int block = 0; block < SCRIPT_BLOCKS; block++) {
      for (int t = act->first; act->blocks >> block & 1 && t < act->first + act->count; t++) {
        int start = ((t ^ act->flip) * act->stride + act->base) * act->width;
        events[count++] = (Event){act, block, t, start, barriers, syncs};
      }
    }
  }
  return count;
}

static bool race(const Event *a, const Event *b) {
  if (a->start >= b->start + b->act->width || b->start >= a->start + a->act->width) return false;
  if (a->act->action == b->act->action && a->act->action != ACT_STORE) return false;
  if (a->block != b->block) return !a->act->is_shared;
  if (a->thread / WARP_LANES != b->thread / WARP_LANES) return a->barriers == b->barriers;
  return a->thread != b->thread && a->syncs == b->syncs;
}

static bool has_race(const Act *script) {
  static Event events[MAX_EVENTS];
  int count = list_events(script, events);
  for (int i = 0; i < count; i++)
    for (int j = 0; j < i; j++)
      if (race(&events[i], &events[j])) return true;
  return false;
}

static void print_script(const Act *script) {
  for (const Act *act = script; act->action != ACT_END; act++)
    print_error("{%d, %d, %d, %d, %d, %d, %d, %d, %d},\n", act->action, act->is_shared, act->blocks,
                act->first, act->count, act->width, act->flip, act->stride, act->base);
}

static void verdicts_agree(void **state) {
  const long scripts = *(long *)*state;
  ObserverRig rig;
  rig_open(&rig, "script");
  Act *script = (Act *)address_space_find(rig.memory, rig.buffers[RIG_RAMP])->bytes;
  long racy = 0;
  for (long round = 0; round < scripts; round++) {
    int length = 2 + pick(MAX_ACTS - 1), is_shared = pick(2), width = 1 << pick(5);
    for (int i = 0; i < length; i++) script[i] = random_act(is_shared, width);
    script[length].action = ACT_END;
    assert_int_equal(rig_launch(&rig, "act_out", SCRIPT_BLOCKS, SCRIPT_THREADS, NULL).kind, 0);
    bool expected = has_race(script);
    if (expected != (rig.findings.count > 0)) {
      print_script(script);
      fail_msg("script %ld has %s race", round, expected ? "a" : "no");
    }
    racy += expected;
    findings_free(&rig.findings);
  }
  assert_in_range(racy, scripts / 4, scripts * 3 / 4);
  rig_close(&rig);
}

// An argument sets the number of scripts.
int main(int argc, char **argv) {
  rig_find_kernels(argv[0]);
  long scripts = argc > 1 ? strtol(argv[1], NULL, 10) : SCRIPTS;
  const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(verdicts_agree, &scripts)};
  return cmocka_run_group_tests_name("random races", tests, NULL, NULL);
}
