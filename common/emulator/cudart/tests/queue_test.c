// Queued work as whole programs see it: queries, callbacks, kernels that wait, and their output.
#include <stdlib.h>

#include "common/base/memory.h"
#include "grader/tests/support.h"

#define PROGRAMS "cd \"$KIT\"/common/emulator/cudart/tests/programs; "
#define RUN "timeout 60 gpulab run --backend emulator "

static void run_case(int status, const char *name) {
  run_shell(status, PROGRAMS RUN "queue_mistakes.cu -- %s", name);
}

static void queued_work_gets_a_real_cards_answers(void **state) {
  (void)state;
  const char *options[] = {"", "--no-checks"};
  for (size_t i = 0; i < COUNT_OF(options); i++) {
    run_shell(0, PROGRAMS RUN "queue_behaviour.cu %s | diff queue_behaviour.txt -", options[i]);
    assert_string_equal(last_errors(),
                        "gpulab: note: times from CUDA events are estimates, not measurements.\n");
  }
}

static void a_callback_may_not_call_the_runtime(void **state) {
  (void)state;
  run_shell(0, PROGRAMS RUN "queue_behaviour.cu -- misuse | diff queue_behaviour_misused.txt -");
  expect_within(last_errors(), "error: api-error: cudaMalloc fails with cudaErrorNotPermitted: a "
                               "host callback may not call the CUDA runtime");
}

static void polling_ends_the_same_way_each_time(void **state) {
  (void)state;
  run_case(0, "polls");
  assert_string_equal(last_output(), "3:7 3:7 3:7 3:7 ");
  assert_string_equal(last_errors(), "");
}

static void mistakes_with_queued_work_are_found(void **state) {
  (void)state;
  const char *cases[][2] = {
      {"ignores_stream", "queue_mistakes.cu:55: error: race: the host reads byte 0 of a pinned"},
      {"ignores_event", "queue_mistakes.cu:63: error: race: the host reads byte 0 of a pinned"},
      {"reads_after_flag", "queue_mistakes.cu:70: error: race: the host reads byte 4096 "},
      {"races_while_held", "queue_mistakes.cu:75: error: race: kernel fill writes byte 0 "},
      {"freed_while_held", "queue_mistakes.cu:84: error: use-after-free: cudaMemsetAsync runs "},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    run_case(1, cases[i][0]);
    expect_within(last_errors(), cases[i][1]);
    expect_within(last_errors(), "\nFound 1 error.\n");
  }
}

// Two of them take the whole of the device's patience, so all run side by side.
static void a_kernel_that_waits_for_ever_is_a_hang(void **state) {
  (void)state;
  const char *names[] = {"never_set", "never_set_polled", "never_set_with_threads",
                         "never_awaited"};
  run_shell(0,
            "out=$PWD; " PROGRAMS "for name in %s %s %s %s; do (" RUN "queue_mistakes.cu -- $name; "
            "echo status $?) >\"$out\"/$name 2>&1 & done; wait",
            names[0], names[1], names[2], names[3]);
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    run_shell(0, "cat %s", names[i]);
    expect_within(last_output(), "queue_mistakes.cu:17: error: hang: ");
    expect_within(last_output(), "\nFound 1 error.\nstatus 1\n");
    if (starts_with(names[i], "never_set")) expect_within(last_output(), "cudaErrorLaunchTimeout");
  }
}

static void a_kernels_time_out_leaves_the_host_time(void **state) {
  (void)state;
  run_case(0, "in_time");
  assert_string_equal(last_output(), "1\n");
}

static void dropped_output_is_reported(void **state) {
  (void)state;
  const char *names[] = {"prints_much", "prints_often"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    run_shell(0, PROGRAMS RUN "queue_mistakes.cu -- %s | wc -l", names[i]);
    assert_in_range(strtol(last_output(), NULL, 10), 16000, 16384);
    expect_within(last_errors(), "warning: some of what kernel print_lines printed was dropped");
  }
  run_case(0, "prints_wide");
  expect_within(last_errors(), "warning: some of what kernel print_wide printed was dropped");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(queued_work_gets_a_real_cards_answers),
      cmocka_unit_test(a_callback_may_not_call_the_runtime),
      cmocka_unit_test(polling_ends_the_same_way_each_time),
      cmocka_unit_test(mistakes_with_queued_work_are_found),
      cmocka_unit_test(a_kernel_that_waits_for_ever_is_a_hang),
      cmocka_unit_test(a_kernels_time_out_leaves_the_host_time),
      cmocka_unit_test(dropped_output_is_reported),
  };
  return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
