// What a gradebook keeps from one run to the next.
#include "grader/tests/class_support.h"

#define FIRST_GRADES "a=4/4|b=0/4|c=ambiguous"

// After this, wrong.c is right and right.c is wrong.
#define CHANGE_THE_LAB "sed -i 's/2.0 \\*/4.0 */' kit/labs/01-twice/check.c"

static void grade_first_batch(void) {
  begin_class();
  add_second_lab();
  put_copies(
      "right.c=in/a/twice.c|wrong.c=in/b/twice.c|right.c=in/c/twice.c|wrong.c=in/c/twice-1.c");
  run_shell(1, GRADE_CLASS " in --lab 1");
}

static void test_a_dry_run_writes_nothing(void **state) {
  (void)state;
  grade_first_batch();
  put_copies("wrong.c=in/a/twice.c");
  run_shell(1, "cp -a out before; " GRADE_CLASS " in --dry-run --seed 5");
  expect_within(last_output(), "a, 01-twice: 4/4, but there is a new hand-in to grade");
  run_shell(1, CLASS " in --dry-run --out new");
  run_shell(0, "diff -r before out && test ! -e new");
}

static void test_a_run_touches_only_what_it_is_given(void **state) {
  (void)state;
  grade_first_batch();
  put_copies("wrong.c=late/d/twice.c|right.c=next/a/again.c|wrong.c=one/b/twice.c");
  run_shell(1, CHANGE_THE_LAB "; " GRADE_CLASS " late --lab 1");
  expect_within(last_output(), "earlier version of the lab: 2.");
  run_shell(1, GRADE_CLASS " next --lab 2; " GRADE_CLASS " in --lab 1 --seed 9");
  expect_within(last_output(), "No stored grade changed.");
  expect_grades("1", FIRST_GRADES "|d=4/4");
  run_shell(0, "grep -q 'earlier version' out/feedback/a.txt");

  run_shell(1, GRADE_CLASS " one --lab 1 --regrade");
  expect_within(last_output(),
                "Grades that changed:\n  b, 01-twice: 0/4 to 4/4, through a regrade\n\n");
  expect_grades("1", "a=4/4|b=4/4|c=ambiguous|d=4/4");
}

static void test_stale_copies_change_nothing(void **state) {
  (void)state;
  grade_first_batch();
  put_copies("right.c=next/a/again.c|starter.c=next/a/twice.c|right.c=next/b/again.c|"
             "right.c=next/b/twice.c|right.c=unnamed/b/lab2.c|right.c=unnamed/b/twice.c");
  for (int again = 0; again < 2; again++) run_shell(1, GRADE_CLASS " next");
  expect_within(last_output(), "b, 01-twice: it may be a stale copy");
  run_shell(1, GRADE_CLASS " unnamed");
  expect_grades("1", FIRST_GRADES);
  expect_grades("2", "a=4/4|b=4/4|c=missing");
}

// Two characters are too few to tell GBK by, so they are read as something else.
static void test_another_decoding_is_no_new_hand_in(void **state) {
  (void)state;
  begin_class();
  put_twice("in/a/twice.c", "// 王玥\n" TWICE_LOOP);
  run_shell(0, GRADE_CLASS " in; iconv -f UTF-8 -t GBK in/a/twice.c > gbk.c; " CHANGE_THE_LAB);
  run_shell(0, "cp gbk.c in/a/twice.c; " GRADE_CLASS " in");
  expect_grades("1", "a=4/4");
  run_shell(1, "echo >> in/a/twice.c; " GRADE_CLASS " in");
  expect_grades("1", "a=0/4");
}

static void test_an_old_download_undoes_nothing(void **state) {
  (void)state;
  grade_first_batch();
  put_copies("right.c=late/b/twice.c|right.c=new/oak_7_902_twice.c|wrong.c=old/oak_7_901_twice.c");
  run_shell(1, "for download in late in new old; do " GRADE_CLASS " $download --lab 1; done");
  expect_within(last_output(), "oak, 01-twice: it is older than a hand-in that is stored");
  expect_grades("1", "oak=4/4|a=4/4|b=4/4|c=ambiguous");
  // But a student may go back to an earlier version.
  put_copies("wrong.c=later/b/twice.c");
  run_shell(1, GRADE_CLASS " later --lab 1");
  expect_within(last_output(), "b, 01-twice: 4/4 to 0/4");
}

static void test_a_hand_in_with_no_grade_takes_none_away(void **state) {
  (void)state;
  grade_first_batch();
  put_twice("fault.c", "raise(SIGTERM);");
  put_copies("right.c=late/a/twice.rar|fault.c=late/b/twice.c");
  run_shell(3, GRADE_CLASS " late --lab 1");
  expect_within(last_output(), "a, 01-twice: This is the grade of an earlier hand-in");
  run_shell(3, "echo broken > kit/labs/01-twice/check.c; " GRADE_CLASS " in --lab 1 --regrade");
  expect_grades("1", FIRST_GRADES);
}

static void test_new_points_rescale_and_regrade_nothing(void **state) {
  (void)state;
  grade_first_batch();
  run_shell(0,
            "sed -i 's/^correct = 3/correct = 99/; s/A nudge/A word/' kit/labs/01-twice/lab.ini");
  run_shell(1, GRADE_CLASS " in");
  expect_within(last_output(), "graded in this run: 0.");
  expect_within(last_output(), "a, 01-twice: 4/4 to 100/100, through a change of points");
  expect_not_within(last_output(), "earlier version");
}

static void test_an_earlier_grade_is_seen_and_restored(void **state) {
  (void)state;
  grade_first_batch();
  put_copies("wrong.c=late/a/twice.c");
  run_shell(1, GRADE_CLASS " late --lab 1");
  run_shell(0, "gpulab adjust out a twice");
  expect_within(last_output(), "a, 01-twice: 0/4\n");
  expect_within(last_output(), ": 4/4 (pass), through a hand-in, from /");
  run_shell(0, "first=$(gpulab adjust out a 1 | sed -n '2s/.* grade \\([0-9]*\\):.*/\\1/p')\n"
               "gpulab adjust out a 1 --restore $first --why 'too late'");
  run_shell(1, GRADE_CLASS " late --lab 1");
  expect_grades("1", FIRST_GRADES);
  run_shell(0, "grep -q 'too late' out/feedback/a.txt");
  run_shell(2, "gpulab adjust out b 1 --restore 99 --why x");
  run_shell(2, "gpulab adjust out b 1 --points 5 --why x");
  run_shell(2, "gpulab adjust out b 1 --points 3");
  run_shell(2, "gpulab adjust out z 1 --points 3 --why x");
  run_shell(0, "gpulab adjust out c 1 --points 3,5 --why 'read by eye'");
  expect_grades("1", "a=4/4|b=0/4|c=3.5/4");
}

static void test_a_closed_lab_stays_as_it_is(void **state) {
  (void)state;
  grade_first_batch();
  put_copies("right.c=in/b/twice.c");
  run_shell(2, "gpulab close out twice && " GRADE_CLASS " in --lab 1 --regrade");
  expect_within(last_errors(), "01-twice is closed");
  run_shell(2, GRADE_CLASS " in");
  expect_grades("1", FIRST_GRADES);
  run_shell(1, "gpulab close out 1 --reopen && " GRADE_CLASS " in");
  expect_grades("1", "a=4/4|b=4/4|c=ambiguous");
}

static void test_the_folder_is_private_and_its_files_are_safe(void **state) {
  (void)state;
  begin_class();
  put_copies("wrong.c=in/a/twice.c|right.c=out/feedback/a.txt|right.c=other/work/job.sh");
  run_shell(1, "chmod -R a+rX out; " GRADE_CLASS " in");
  expect_within(last_output(), "a.txt is not as gpulab wrote it, so it stays; see a.txt.1");
  run_shell(0, "cmp right.c out/feedback/a.txt && find out -mindepth 1 -maxdepth 1 -perm /go=rwx");
  assert_string_equal(last_output(), "");
  run_shell(2, CLASS " in --no-sandbox --out other");
  expect_within(last_errors(), "other/work is in use");
}

int main(int argc, char **argv) {
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(test_a_dry_run_writes_nothing),
      SCRATCH_TEST(test_a_run_touches_only_what_it_is_given),
      SCRATCH_TEST(test_stale_copies_change_nothing),
      SCRATCH_TEST(test_another_decoding_is_no_new_hand_in),
      SCRATCH_TEST(test_an_old_download_undoes_nothing),
      SCRATCH_TEST(test_a_hand_in_with_no_grade_takes_none_away),
      SCRATCH_TEST(test_new_points_rescale_and_regrade_nothing),
      SCRATCH_TEST(test_an_earlier_grade_is_seen_and_restored),
      SCRATCH_TEST(test_a_closed_lab_stays_as_it_is),
      SCRATCH_TEST(test_the_folder_is_private_and_its_files_are_safe)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
