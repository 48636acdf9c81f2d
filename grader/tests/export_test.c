// gpulab export: what goes to a course platform, and what must not. Every name is made up.
#include "grader/tests/class_support.h"

#define LAB_1 "Lab 1 (12)"
#define ANN "in/Ann Alder_11_assignsubmission_file/"
#define BO "in/Bo Birch_12_assignsubmission_file/"
#define ANN_AND_BO "Participant 11,Ann Alder\nParticipant 12,Bo Birch\n"

// Ann is right, Bo is wrong, and Cy has nothing.
static void grade_first_lab(void) {
  begin_class();
  put_canvas_sheet(LAB_1, "10.00", BLANK_CELLS);
  put_copies("right.c=in/alder/twice.c|wrong.c=in/birch/twice.c");
  run_shell(1, GRADE_CLASS " in --roster sheet.csv");
}

static void expect_refusal(const char *options, const char *cause) {
  run_shell(2, "gpulab export out --roster sheet.csv --format %s", options);
  expect_within(last_errors(), cause);
  assert_string_equal(last_output(), "");
}

static void test_what_was_entered_by_hand_stays(void **state) {
  (void)state;
  grade_first_lab();
  put_canvas_sheet(LAB_1, "10.00", (const char *[]){"EX", "7.00", "9.00"});
  expect_upload("canvas --zero-missing", "");
  expect_within(last_errors(), "Bo Birch (102): \"7.00\" was entered on the platform and stays");
  expect_upload("canvas --zero-missing --overwrite", "Bo Birch=0.00|Cy Cedar=0.00");
}

static void test_only_its_own_values_are_replaced(void **state) {
  (void)state;
  grade_first_lab();
  run_shell(0, "gpulab export out --format canvas");
  put_copies("wrong.c=in/alder/twice.c|right.c=in/birch/twice.c");
  run_shell(1, GRADE_CLASS " in");
  run_shell(2, "gpulab export out --format canvas");
  expect_within(last_errors(), "from before your last upload");

  put_canvas_sheet("Renamed (12)", "10.00", (const char *[]){"9", "0", ""});
  for (int again = 0; again < 2; again++) expect_upload("canvas", "Bo Birch=10.00");
  // It once wrote a 0 there, but this 0 has replaced its 10.
  put_canvas_sheet(LAB_1, "10.00", (const char *[]){"9", "0.00", "1"});
  expect_upload("canvas", "");
}

static void test_no_zero_for_what_could_not_be_opened(void **state) {
  (void)state;
  begin_class();
  put_canvas_sheet(LAB_1, "10.00", BLANK_CELLS);
  put_copies("right.c=in/alder/twice.rar|right.c=in/birch/twice.docx");
  run_shell(1, "mkdir in/cedar; " GRADE_CLASS " in --lab 1 --roster sheet.csv");
  expect_upload("canvas --zero-missing", "Cy Cedar=0.00");

  put_copies("right.c=late/Ann Alder_11_assignsubmission_file/twice.c");
  put_worksheet(
      "Identifier,Full name,Status",
      "Participant 11,Ann Alder,Submitted for grading\n"
      "Participant 12,Bo Birch,Submitted for grading\nParticipant 13,Cy Cedar,No submission\n");
  run_shell(1, "rm -r out; " GRADE_CLASS " late --roster sheet.csv");
  expect_upload("moodle --zero-missing", "Participant 11=10.00|Participant 13=0.00");
}

static void test_rows_and_columns_in_any_order(void **state) {
  (void)state;
  grade_first_lab();
  put_file(
      "sheet.csv",
      "1,102,Bo Birch,,birch\nSection,ID,Student," LAB_1 ",SIS Login ID\n"
      "1,101,Ann Alder,,alder\n1,4,S 4,,s4\n1,5,S 5,,s5\n1,6,S 6,,s6\n1,7,S 7,,s7\n1,8,S 8,,s8\n"
      "1,9,S 9,,s9\n,,    Points Possible,\"1.000,00\",\n");
  run_shell(0, "gpulab export out --format canvas --roster sheet.csv");
  assert_string_equal(last_output(),
                      "Student,ID,SIS Login ID,Section," LAB_1 "\n"
                      "    Points Possible,,,,\"1.000,00\"\nBo Birch,102,birch,1,\"0,00\"\n"
                      "Ann Alder,101,alder,1,\"1000,00\"\n");
}

static void test_no_column_or_maximum_is_guessed(void **state) {
  (void)state;
  grade_first_lab();
  put_canvas_sheet("Twice reading quiz (11),Lab 10 (13),Lab 1 report (14)", "5,5,5", BLANK_CELLS);
  expect_upload("canvas", "Ann Alder=4.00|Bo Birch=0.00");
  expect_within(last_output(), "Section,01-twice\n");
  put_canvas_sheet("Lab 1 (21),Twice (22)", "5,5", BLANK_CELLS);
  expect_refusal("canvas", "more than one assignment");
  put_canvas_sheet("Lab 01: Twice (23)", "", BLANK_CELLS);
  expect_refusal("canvas", "no Points Possible");
  expect_upload("canvas --out-of 50", "Ann Alder=50.00|Bo Birch=0.00");
}

static void test_labs_are_added_up_only_when_named(void **state) {
  (void)state;
  begin_class();
  add_second_lab();
  put_copies("right.c=" ANN "twice.c|wrong.c=" BO "twice.c|right.c=" BO "again.c");
  put_worksheet("Identifier,Full name", ANN_AND_BO);
  run_shell(1, GRADE_CLASS " in --roster sheet.csv");
  expect_refusal("moodle", "several labs");
  expect_upload("moodle --lab 1", "Participant 11=10.00|Participant 12=0.00");
  expect_upload("moodle --lab 1 --lab 2", "Participant 12=5.00");
  expect_upload("moodle --lab 1 --lab 2 --zero-missing", "Participant 11=5.00|Participant 12=5.00");

  put_canvas_sheet(LAB_1 ",Lab 2 (13),Labs (14)", "10,10,10", BLANK_CELLS);
  expect_upload("canvas --column 'Lab 1'", "Ann Alder=10.00|Bo Birch=0.00");
  expect_refusal("canvas --column Labs", "several labs");
  expect_refusal("canvas", "a blank cell would erase");
}

static void test_moodle_scales_and_other_assignments_are_refused(void **state) {
  (void)state;
  begin_class();
  put_copies("right.c=" ANN "twice.c");
  put_worksheet("Identifier,Full name,Email address", "Participant 11,Ann Alder,ann@example.edu\n");
  run_shell(0, GRADE_CLASS " in --roster sheet.csv");
  put_worksheet("Identifier,Full name,Email address", "Participant 27,Ann Alder,ann@example.edu\n");
  expect_refusal("moodle", "another assignment's");
  put_worksheet("Identifier,Full name", "Participant 27,Ann Alder\nParticipant 11,Bo Birch\n");
  expect_upload("moodle", "");
  put_file("sheet.csv",
           "Identifier,Full name,Grade,Scale\nParticipant 11,Ann Alder,,\"Not yet\nPassed\"\n");
  expect_refusal("moodle", "on a scale");
  put_file("sheet.csv", "Identifier,Full name,Grade\nParticipant 11,Ann Alder,\n");
  expect_refusal("moodle", "no Maximum Grade");
  put_file("sheet.csv",
           "ID,Vollständiger Name,Bewertung,Bestwertung\nTeilnehmer/in11,Ann Alder,,\"20,00\"\n");
  expect_upload("moodle", "Teilnehmer/in11=20,00");
  expect_within(last_output(), "Ann Alder,\"20,00\",");
}

static void test_its_own_comment_is_renewed(void **state) {
  (void)state;
  begin_class();
  put_copies("starter.c=" ANN "twice.c|wrong.c=" BO "twice.c");
  put_worksheet("Identifier,Full name", ANN_AND_BO);
  run_shell(1, GRADE_CLASS " in --lab 1 --roster sheet.csv");
  run_shell(0, "gpulab export out --format moodle | sed '2s/\"\\(.*\\)\"/\"<p>\\1<\\/p>\"/; "
               "3s/points/&: see me/'"
               " > sheet.csv");
  put_copies("right.c=" ANN "twice.c|right.c=" BO "twice.c");
  run_shell(0, GRADE_CLASS " in --lab 1");
  expect_upload("moodle", "Participant 11=10.00|Participant 12=10.00");
  expect_within(last_output(), "Ann Alder,10.00,10.00,\"01-twice (Twice): pass, 4/4 points\"");
  expect_within(last_output(), "see me");
}

int main(int argc, char **argv) {
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(test_what_was_entered_by_hand_stays),
      SCRATCH_TEST(test_only_its_own_values_are_replaced),
      SCRATCH_TEST(test_no_zero_for_what_could_not_be_opened),
      SCRATCH_TEST(test_rows_and_columns_in_any_order),
      SCRATCH_TEST(test_no_column_or_maximum_is_guessed),
      SCRATCH_TEST(test_labs_are_added_up_only_when_named),
      SCRATCH_TEST(test_moodle_scales_and_other_assignments_are_refused),
      SCRATCH_TEST(test_its_own_comment_is_renewed)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
