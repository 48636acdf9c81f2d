// The course file and gpulab adjust, over a whole term. Every name is made up.
#include <math.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "grader/course/intake/times.h"
#include "grader/os/files.h"
#include "grader/result/result.h"
#include "grader/tests/class_support.h"

#define ZONE "Europe/Berlin"
#define RULES "[course]\ntime_zone = " ZONE "\nlate_penalty = 10%%\n"

static void test_times_as_they_are_written(void **state) {
  (void)state;
  const double expected = 1790891940; // 2026-10-01 21:59 UTC
  const char *forms[] = {"2026-10-01 23:59:00",
                         "2026-10-01T21:59:00Z",
                         "2026-10-01T14:59:00-07:00",
                         "2026-10-01 21:59:00.861687000 Z",
                         "2026-10-01-23-59-00",
                         "Oct 1, 2026 1159 PM",
                         "Thursday, 1 October 2026, 11:59 PM",
                         "Thursday, October 1, 2026, 11:59 PM",
                         "Donnerstag, 1. Oktober 2026, 23:59",
                         "jeudi 1 octobre 2026, 23:59",
                         "jueves, 1 de octubre de 2026, 23:59"};
  for (size_t i = 0; i < COUNT_OF(forms); i++)
    if (parse_time(forms[i], ZONE) != expected)
      fail_msg("%s is %.0f", forms[i], parse_time(forms[i], ZONE));
  const char *typed[] = {"2026-10-01", "2026-10-01 23:59",  "2026/10/01 23:59",
                         "1.10.2026",  "01 Oct 2026 23:59", "Oct 1, 2026"};
  for (size_t i = 0; i < COUNT_OF(typed); i++)
    assert_true(parse_time(typed[i], ZONE) == expected + 59);
  assert_true(parse_time("Oct 1, 2026 926 AM", ZONE) == parse_time("2026-10-01 09:26:00", ZONE));
  const char *refused[] = {"01/10/2026",     "01-10-2026",       "2026-02-30", "26.10.01 20:00",
                           "01/10/26 20:00", "2026-10-01 25:00", "soon"};
  for (size_t i = 0; i < COUNT_OF(refused); i++) assert_true(isnan(parse_time(refused[i], ZONE)));

  // The clocks go back on 25 October, so that day has 25 hours.
  double due = parse_time("2026-10-24", ZONE);
  assert_int_equal(days_late(due, due, ZONE), 0);
  assert_int_equal(days_late(due, due + 1, ZONE), 1);
  assert_int_equal(days_late(due, parse_time("2026-10-25", ZONE), ZONE), 1);
  assert_int_equal(days_late(due, parse_time("2026-10-26 00:00:00", ZONE), ZONE), 2);
}

static void test_mistakes_in_the_course_file(void **state) {
  (void)state;
  begin_class();
  put_canvas_sheet("Lab 1 (12)", "10", BLANK_CELLS);
  put_copies("right.c=in/alder/twice.c");
  const char *cases[][2] = {
      {"[course]\n\ngrace = 3\n", "course.ini:3: [course] has no key \"grace\""},
      {"[course]\ntime_zone = CEST+1\n", "a time zone such as"},
      {"[lab twice]\ndue = 2026-10-01\n", "need a time_zone"},
      {"[lab twice]\ndue = 10/01/2026\n", "a time such as"},
      {"[lab thrice]\nweight = 2\n", "no one lab called \"thrice\""},
      {"[lab 1]\nweight = 2\n[Lab twice]\n  Weight = 3\n", "weight is set twice"},
      {"[student oak]\ngrace_days = 1\n", "no student \"oak\""},
      {"[group a]\nmembers = alder\n[group b]\nmembers = 101\n", "101 is there twice"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    put_file("out/course.ini", "%s", cases[i][0]);
    run_shell(2, GRADE_CLASS " in --roster sheet.csv");
    expect_within(last_errors(), cases[i][1]);
  }
  put_file("out/course.ini", RULES);
  run_shell(2, GRADE_CLASS " in --roster sheet.csv; rm out/course.ini; gpulab export out");
  expect_within(last_errors(), "course.ini is gone");
}

static void test_lateness_is_known_or_asked(void **state) {
  (void)state;
  begin_class();
  put_file("out/course.ini",
           RULES "[lab 1]\ndue = 2026-10-01 12:00\n[student cedar]\ntwice = 2099-01-01\n");
  put_canvas_sheet("Lab 1 (12)", "10", BLANK_CELLS);
  put_copies("right.c=in/alderann_101_1_twice.c|right.c=in/birchbo_LATE_102_2_twice.c");
  run_shell(1, GRADE_CLASS " in --roster sheet.csv");
  expect_upload("canvas --zero-missing", "Ann Alder=10.00");
  expect_within(last_errors(), "Bo Birch (102): left as found, as it may be late");
  expect_within(last_errors(), "Cy Cedar (103): left as found, as it is not due until 2099");
  run_shell(0, "gpulab adjust out birch 1 --handed-in '2026-10-02 12:30'");
  expect_upload("canvas", "Ann Alder=10.00|Bo Birch=8.00");

  run_shell(1, "sed -i 's/10%%/50/' out/course.ini; " GRADE_CLASS " in");
  expect_within(last_output(), "Bo Birch (102), 01-twice: 3.2/4 to 0/4, through the course file");
  expect_within(last_output(), "graded in this run: 0.");

  put_copies("right.c=moodle/Ann Alder_11_assignsubmission_file/twice.c");
  put_worksheet("Identifier,Full name,Last modified (submission)",
                "Participant 11,Ann Alder,\"Thursday, 1 October 2026, 12:01 PM\"\n");
  run_shell(0, "rm out/gradebook.sqlite; rm -r out/work; sed -i '$d' out/course.ini; " GRADE_CLASS
               " moodle");
  expect_within(last_output(), "when it was handed in is not known");
  expect_upload("moodle", "Participant 11=5.00");
}

static void test_adjustments_from_a_file(void **state) {
  (void)state;
  begin_class();
  put_file("out/course.ini", "[lab 1]\nwritten = 6\n");
  put_canvas_sheet("Lab 1 (12)", "10", BLANK_CELLS);
  put_copies("right.c=in/alder/twice.c|right.c=in/birch/a/twice.c|wrong.c=in/birch/b/twice.c");
  run_shell(1, GRADE_CLASS " in --roster sheet.csv");
  expect_upload("canvas", "");
  put_file("changes.csv",
           "Week 1\n\nLAB;Student;Written;Excuse;File;Comment;Why\n1;Ann Alder;4,5;no;;=Good <b>;\n"
           "twice;102;6;;a/twice.c;;\n;;;;;;\n1;cedar;;yes;;;\n");
  run_shell(2, "gpulab adjust out --from changes.csv");
  expect_within(last_errors(),
                "needs its reason: --why TEXT\nThat is on line 7. Nothing was changed.");
  expect_upload("canvas", "");
  run_shell(0, "sed -i '$s/$/ill/' changes.csv; gpulab adjust out --from changes.csv");
  run_shell(0, GRADE_CLASS " in --regrade && gpulab adjust out --from changes.csv");
  expect_upload("canvas", "Ann Alder=8.50|Bo Birch=10.00|Cy Cedar=EX");
  run_shell(0,
            "grep -q '=Good <b>' out/feedback/alder.txt; gpulab adjust out cedar 1 | grep -c ill");
  assert_string_equal(last_output(), "1\n");
  run_shell(2,
            "echo 'Student,Lab,Pionts\nalder,1,3' > typo.csv; gpulab adjust out --from typo.csv");
  expect_within(last_errors(), "\"Pionts\"");
}

static void test_feedback_goes_back_as_a_zip(void **state) {
  (void)state;
  begin_class();
  put_copies("right.c=in/blue2_101_9001_twice.c|wrong.c=in/birchbo_LATE_102_9002_twice-1.c|"
             "right.c=moodle/Zoë Oak_11_assignsubmission_file/twice.c|right.c=plain/elm/twice.c");
  put_canvas_sheet("Lab 1 (12)", "10", BLANK_CELLS);
  run_shell(2, GRADE_CLASS " plain; gpulab export out --format feedback");
  run_shell(1, GRADE_CLASS " in --roster sheet.csv; " GRADE_CLASS " moodle");
  run_shell(0, "gpulab export out --format feedback > back.zip && LC_ALL=C.UTF-8 unzip -Z1 "
               "back.zip | sort &&"
               "unzip -p back.zip '*_102_*' | head -1");
  assert_string_equal(
      last_output(),
      "Zoë Oak_11_assignsubmission_file_/feedback.txt\nfeedback_101_9001_feedback.txt\n"
      "feedback_102_9002_feedback.txt\n01-twice (Twice): wrong, 0/4 points\n");
  expect_within(last_errors(), "elm: left out");
}

// Weeks 1 to 14 fall on Thursdays from 3 September, with a lab due in each.
static void write_course_file(void) {
  Text text = {0};
  text_append(
      &text, RULES
      "grace_days = 2\ndrop_lowest = 1\ntotal_column = Labs\n"
      "[group blue]\nmembers = alder, # the first\n  Cy Cedar\n[student birch]\nw5 = 2026-10-08\n"
      "[lab w14]\nweight = 3\nin_groups = yes\nwritten = 4\n");
  put_file("out/course.ini", "%s", text.bytes);
  text_free(&text);
  run_shell(
      0,
      "for week in $(seq 14); do lab=kit/labs/$((50 + week))-w$week; cp -r kit/labs/01-twice $lab\n"
      "printf '[lab w%%s]\\ndue = %%s\\ncolumn = Week %%s\\n' $week "
      "$(date -I -d \"2026-08-27 +$week weeks\") $week >> out/course.ini; done; rm -r "
      "kit/labs/01-twice");
}

// `pairs` are as for put_copies, and the work comes `days` after the lab's due date.
static void hand_in_week(int week, int days, const char *pairs) {
  run_shell(0, "rm -rf in");
  put_copies(pairs);
  run_shell(
      0,
      GRADE_CLASS
      " in --lab w%d --roster sheet.csv --handed-in \"$(date -I -d '2026-08-27 +%d days') 20:00\";"
      "test $? -le 1",
      week, 7 * week + days);
}

#define ANN "right.c=in/alder/twice.c"
#define BO "right.c=in/birch/twice.c"
#define CY "right.c=in/cedar/twice.c"

static void test_a_term_of_fourteen_weeks(void **state) {
  (void)state;
  begin_class();
  write_course_file();
  char *kit = path_join(scratch_folder(), "kit");
  setenv("GPULAB_KIT", kit, true); // the course file names labs that are yet to be graded
  put_canvas_sheet("Week 3 (3)", "10", BLANK_CELLS);
  for (int week = 1; week <= 13; week++)
    hand_in_week(week, 0,
                 week == 5                ? ANN
                 : week == 3 || week == 9 ? BO "|" CY
                 : week == 7              ? ANN "|" BO
                                          : ANN "|" BO "|" CY);
  hand_in_week(3, 3, ANN); // 2 grace days, and 10% off
  expect_upload("canvas --lab w3", "Ann Alder=9.00|Bo Birch=10.00|Cy Cedar=10.00");
  hand_in_week(5, 7, BO);  // within his extension
  hand_in_week(9, 2, ANN); // no grace days left: 20% off
  run_shell(0, "gpulab adjust out cedar w7 --excuse --why ill; gpulab close out w1");
  hand_in_week(14, 0, ANN "|wrong.c=in/birch/twice.c");

  put_canvas_sheet("Week 3 (3),Labs (99)", "10,200", (const char *[]){"9,", "10,", "10,"});
  expect_upload("canvas --total --zero-missing", "");
  put_file("written.csv", "student,lab,written\nalder,w14,4\nbirch,w14,2\ncedar,w14,0\n");
  run_shell(0,
            "gpulab adjust out --from written.csv >&2 && gpulab export out --format totals | cut "
            "-d, -f2,17-");
  // Ann drops her 80%: 14.9 of 15. Bo drops week 14. Cy drops the missing week 5, and has 4/8 in
  // week 14: 12.5 of 14.
  assert_string_equal(last_output(),
                      "name,total,dropped\nAnn Alder,99.33,59-w9\nBo Birch,100.00,64-w14\n"
                      "Cy Cedar,89.29,55-w5\n");
  expect_upload("canvas --total", "Ann Alder=198.67|Bo Birch=200.00|Cy Cedar=178.57");
  run_shell(0, "sed -i 's/drop_lowest = 1/drop_lowest = 0/' out/course.ini");
  expect_upload("canvas --total", "Ann Alder=196.25|Bo Birch=171.88");
  expect_upload("canvas --total --zero-missing",
                "Ann Alder=196.25|Bo Birch=171.88|Cy Cedar=166.67");
  unsetenv("GPULAB_KIT");
  free(kit);
}

int main(int argc, char **argv) {
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  const struct CMUnitTest tests[] = {SCRATCH_TEST(test_times_as_they_are_written),
                                     SCRATCH_TEST(test_mistakes_in_the_course_file),
                                     SCRATCH_TEST(test_lateness_is_known_or_asked),
                                     SCRATCH_TEST(test_adjustments_from_a_file),
                                     SCRATCH_TEST(test_feedback_goes_back_as_a_zip),
                                     SCRATCH_TEST(test_a_term_of_fourteen_weeks)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
