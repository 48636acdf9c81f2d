// gpulab class: who handed in what. Every name is made up.
#include "common/base/memory.h"
#include "grader/tests/class_support.h"

#define WITH_ROSTER " --lab 1 --roster sheet.csv"

static void begin_with_canvas(void) {
  begin_class();
  put_canvas_sheet("Lab 1 (12)", "10.00", BLANK_CELLS);
}

static void test_part_of_a_name_is_no_id(void **state) {
  (void)state;
  begin_with_canvas();
  put_copies("right.c=in/lab1-bo-alder/twice.c|right.c=in/lab1-red-cedar/twice.c|"
             "wrong.c=in/lab1-birch/twice.c|right.c=in/lab1-group-101/twice.c");
  run_shell(1, GRADE_CLASS " in" WITH_ROSTER);
  expect_within(last_output(), "lab1-red-cedar, 01-twice: the roster does not settle whose it is. "
                               "It may be Cy Cedar (103).");
  expect_grades("1", "Ann Alder=missing|Cy Cedar=missing|Bo Birch=0/4|lab1-bo-alder=ambiguous|"
                     "lab1-group-101=ambiguous|lab1-red-cedar=ambiguous");
  expect_upload("canvas --zero-missing", "Bo Birch=0.00");

  put_file("names.csv", "Name;Student\r\nlab1-red-cedar;nobody\r\n");
  run_shell(2, GRADE_CLASS " in --lab 1 --names names.csv");
  expect_within(last_errors(), "line 2 of the names: no one on the roster goes by \"nobody\"");
  put_file("names.csv",
           "student,name\nCy Cedar,Lab1-Red-Cedar\n-,lab1-bo-alder\n-,lab1-group-101\n");
  run_shell(1, GRADE_CLASS " in --lab 1 --names names.csv");
  expect_upload("canvas --zero-missing", "Ann Alder=0.00|Bo Birch=0.00|Cy Cedar=10.00");

  // What was settled holds for the next attempt.
  put_copies("wrong.c=in/lab1-red-cedar/twice.c");
  run_shell(1, GRADE_CLASS " in" WITH_ROSTER);
  expect_within(last_output(), "Cy Cedar (103), 01-twice: 4/4 to 0/4, through a hand-in");
}

static void test_a_date_is_no_id(void **state) {
  (void)state;
  begin_with_canvas();
  run_shell(0, "cp wrong.c twice.c; tar -cf in/alder_2026_10_01.tar twice.c\n"
               "cp right.c twice.c; tar -cf in/birch_2026_11_02.tar twice.c");
  run_shell(1, GRADE_CLASS " in");
  expect_grades("1", "alder_2026_10_01=0/4|birch_2026_11_02=4/4");
  expect_upload("canvas", "Ann Alder=0.00|Bo Birch=10.00");
}

static void test_numbered_files_are_not_canvas(void **state) {
  (void)state;
  begin_with_canvas();
  put_copies("right.c=in/lab_101_1_oak.c|wrong.c=in/lab_101_2_elm.c|right.c=in/birch.c");
  run_shell(1, GRADE_CLASS " in" WITH_ROSTER);
  expect_grades("1", "Ann Alder=missing|Cy Cedar=missing|Bo Birch=4/4|lab_101_1_oak=ambiguous|"
                     "lab_101_2_elm=ambiguous");
}

static void test_sections_are_read_or_refused(void **state) {
  (void)state;
  begin_with_canvas();
  put_copies(
      "right.c=in/kim/alder/twice.c|wrong.c=in/kim/birch/twice.c|right.c=in/lee/cedar/twice.c");
  run_shell(2, GRADE_CLASS " in");
  expect_within(last_errors(), "students or sections: kim holds alder and birch");
  run_shell(1, GRADE_CLASS " in" WITH_ROSTER);
  expect_grades("1", "Ann Alder=4/4|Bo Birch=0/4|Cy Cedar=4/4");

  run_shell(0, "rm -r out; mv in/kim in/monday; mv in/lee 'in/Section 2'");
  put_copies("wrong.c=in/Section 2/alder/twice.c");
  run_shell(1, GRADE_CLASS " in");
  expect_grades("1", "Section 2/alder=0/4|birch=0/4|cedar=4/4|monday/alder=4/4");
  expect_upload("canvas", "Bo Birch=0.00|Cy Cedar=10.00");
}

static void test_an_inner_folder_is_no_student(void **state) {
  (void)state;
  begin_class();
  put_copies(
      "right.c=in/alder/src/twice.c|wrong.c=in/birch/src/twice.c|right.c=in/cs1/cedar/twice.c");
  run_shell(0, "for name in alder birch cs1; do tar -cf $name.tar -C in $name; done\n"
               "tar -cf bare.tar -C in/alder src");
  run_shell(0, GRADE_CLASS " alder.tar");
  run_shell(1, GRADE_CLASS " birch.tar --lab 1; " GRADE_CLASS " cs1.tar --lab 1; " GRADE_CLASS
                           " bare.tar --lab 1");
  expect_within(last_output(), "src, 01-twice: that is no one's name.");
  expect_grades("1", "alder=4/4|birch=0/4|cs1=ambiguous|src=ambiguous");
}

static void test_two_people_never_share_an_id(void **state) {
  (void)state;
  begin_class();
  put_copies("right.c=first/Ann Alder_11_assignsubmission_file/twice.c|"
             "wrong.c=second/Bo Birch_11_assignsubmission_file/twice.c|"
             "right.c=first/Participant_12_assignsubmission_file/twice.c|"
             "wrong.c=second/Participant_12_assignsubmission_file/twice.c");
  run_shell(1, GRADE_CLASS " first; " GRADE_CLASS " second");
  expect_grades("1", "Ann Alder=4/4|Bo Birch=0/4|Participant=4/4|Participant=0/4");

  // Each section's list counts from 1, and has its own li.
  run_shell(0, "rm -r out");
  put_file("a.csv", "id,name,login\n1,Li Nan,li\n");
  put_file("b.csv", "id,name,email\n1,Li Bo,li@b.example\n");
  put_copies("right.c=in/li/twice.c");
  run_shell(0, GRADE_CLASS " in --roster a.csv && " GRADE_CLASS " in --roster b.csv");
  put_copies("wrong.c=in/li/twice.c");
  run_shell(1, GRADE_CLASS " in");
  expect_grades("1", "Li Nan=4/4|li=ambiguous|Li Bo=4/4");
}

static void test_a_moodle_team_reaches_its_members(void **state) {
  (void)state;
  begin_class();
  put_copies("right.c=in/Team Blue_12_assignsubmission_file/twice.c");
  put_worksheet("Identifier,Full name,Group",
                "Participant 11,Ann Alder,Team Blue\n"
                "Participant 12,Bo Birch,Team Red\nParticipant 13,Cy Cedar,Team Blue\n");
  run_shell(1, GRADE_CLASS " in" WITH_ROSTER);
  expect_upload("moodle", "Participant 11=10.00|Participant 13=10.00");
  expect_upload("moodle --zero-missing",
                "Participant 11=10.00|Participant 12=0.00|Participant 13=10.00");

  run_shell(0, "rm -r out; " GRADE_CLASS " in");
  put_worksheet("Identifier,Group", "Participant 11,Team Blue\nParticipant 12,Team Red\n");
  expect_upload("moodle", "Participant 11=10.00");
  put_worksheet("Identifier", "Participant 11\nParticipant 12\n");
  expect_upload("moodle --zero-missing", "");
}

static void test_blind_marking_goes_by_number(void **state) {
  (void)state;
  begin_class();
  put_copies("right.c=in/Participant_11_assignsubmission_file/twice.c");
  put_worksheet("Identifier", "Participant 11\nParticipant 12\n");
  run_shell(1, GRADE_CLASS " in" WITH_ROSTER);
  expect_upload("moodle", "Participant 11=10.00");
  put_worksheet("Identifier,Full name", "Participant 12,Bo Birch\nParticipant 11,Ann Alder\n");
  expect_upload("moodle --zero-missing", "Participant 12=0.00|Participant 11=10.00");
}

static void test_a_canvas_group_reaches_its_members(void **state) {
  (void)state;
  begin_with_canvas();
  put_copies("right.c=in/monday_1_101_9001_twice.c|wrong.c=in/blue_2_102_9002_twice.c");
  run_shell(1, GRADE_CLASS " in");
  expect_upload("canvas --zero-missing", "Ann Alder=10.00|Bo Birch=0.00");
  expect_within(last_errors(), "it may be a group's, and not all members are known");

  put_file("groups.csv", "name,canvas_user_id,login_id,group_name\nAnn Alder,101,alder,Monday_1\n"
                         "Bo Birch,102,birch,Blue_2\nCy Cedar,103,cedar,Monday_1\n");
  run_shell(0, "rm -r out");
  run_shell(1, GRADE_CLASS " in --roster groups.csv");
  expect_upload("canvas", "Ann Alder=10.00|Bo Birch=0.00|Cy Cedar=10.00");
}

static void test_canvas_quizzes_and_anonymous_marking(void **state) {
  (void)state;
  begin_with_canvas();
  put_copies(
      "right.c=in/alder_ann101_question_555_9001_twice.c|"
      "wrong.c=in/birch_bo102_question_555_9002_twice.c|"
      "right.c=in/oak_di9103_question_555_9003_twice.c|right.c=blind/anon_aB3xZ_9001_twice.c");
  run_shell(1, GRADE_CLASS " in" WITH_ROSTER);
  expect_grades("1", "Ann Alder=4/4|Bo Birch=0/4|Cy Cedar=missing|oak_di=4/4");

  run_shell(1, "rm -r out; " GRADE_CLASS " blind" WITH_ROSTER);
  expect_upload("canvas --zero-missing", "");
}

static void test_canvas_renames_a_second_archive(void **state) {
  (void)state;
  begin_with_canvas();
  run_shell(0, "cp right.c twice.c; tar -czf in/alderann_101_9001_lab1.tar-1.gz twice.c\n"
               "cp right.c in/birchbo_102_9002_20002_twice.c");
  run_shell(1, GRADE_CLASS " in" WITH_ROSTER);
  expect_upload("canvas --zero-missing", "Ann Alder=10.00|Bo Birch=10.00|Cy Cedar=0.00");
}

static void test_two_hand_ins_of_one_student(void **state) {
  (void)state;
  begin_with_canvas();
  put_copies("starter.c=in/lab1-alder/twice.c|right.c=in/lab1-alder-1/twice.c|"
             "right.c=in/birch/twice.c|wrong.c=in/Bo Birch/twice.c|"
             "starter.c=in/cedar/twice.c|right.c=in/103/twice.c");
  run_shell(1, GRADE_CLASS " in" WITH_ROSTER);
  expect_upload("canvas --zero-missing", "Cy Cedar=10.00");
  put_file("names.csv", "Name,Student\nlab1-alder-1,alder\nbirch,birch\n");
  run_shell(0, GRADE_CLASS " in --names names.csv" WITH_ROSTER);
  expect_upload("canvas", "Ann Alder=10.00|Bo Birch=10.00|Cy Cedar=10.00");
}

static void test_a_starter_beside_work_is_not_graded(void **state) {
  (void)state;
  begin_class();
  run_shell(0,
            "{ echo '/* Ann Alder */'; sed 's/$/  /' starter.c; } > signed.c; echo no > bad.zip");
  put_copies("signed.c=in/a/twice.c|right.c=in/a/lab1.c|"
             "starter.c=in/b/twice.c|right.c=in/b/Solutions/twice.c|"
             "starter.c=in/c/twice.c|right.c=in/c/twice.cpp|"
             "starter.c=in/d/twice.c|bad.zip=in/d/work.zip|"
             "starter.c=in/e/labs/01-twice/twice.c|right.c=in/e/solutions/01-twice/twice.c|"
             "starter.c=in/f/twice.c|right.c=in/f/notes.md");
  run_shell(1, GRADE_CLASS " in --lab 1");
  expect_grades("1", "a=4/4|b=4/4|c=ambiguous|d=unreadable|e=ambiguous|f=0/4");
}

static void test_other_platforms_rosters(void **state) {
  (void)state;
  begin_class();
  put_file("sheet.csv",
           "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\r\n"
           "#20001,#alder,Alder,Ann,#\r\n#20002,#sid,Birch,Sid,#\r\n#20003,#roe,Roe,Al,#\r\n");
  put_copies("right.c=in/alder/twice.c|right.c=in/Lab_1_j_roe_attempt_2026-09-01-10-00-00_twice.c");
  run_shell(1, GRADE_CLASS " in" WITH_ROSTER);
  expect_grades("1", "Sid Birch=missing|Al Roe=missing|Ann Alder=4/4|j_roe=ambiguous");
}

static void test_a_student_cannot_pose_as_a_section(void **state) {
  (void)state;
  begin_with_canvas();
  put_copies("right.c=in/alder/twice.c|wrong.c=in/cedar/alderann_101_9001_twice.c|"
             "wrong.c=in/cedar/birchbo_102_9002_twice.c|wrong.c=in/oak/birch/twice.c|wrong.c=in/"
             "oak/alder/twice.c");
  run_shell(1, GRADE_CLASS " in" WITH_ROSTER);
  expect_grades("1", "Bo Birch=missing|Ann Alder=4/4|Cy Cedar=0/4|oak=0/4");
}

static void test_brightspace_takes_the_last_attempt(void **state) {
  (void)state;
  begin_with_canvas();
  put_copies("wrong.c=in/102-77 - Ann Alder - Sep 30, 2026 926 PM/twice.c|"
             "right.c=in/102-77 - Ann Alder - Oct 1, 2026 1005 AM/twice.c|right.c=in/index.html|"
             "wrong.c=in/5003-77 - Cy Cedar- Oct 1, 2026 1159 PM - twice.c");
  run_shell(1, GRADE_CLASS " in" WITH_ROSTER);
  expect_upload("canvas --zero-missing", "Ann Alder=10.00|Bo Birch=0.00|Cy Cedar=0.00");
}

static void test_autolab_takes_the_last_version(void **state) {
  (void)state;
  begin_class();
  put_file("sheet.csv", "Name,Email\nAnn Alder,a_1_b@example.edu\n");
  put_copies("wrong.c=in/a_1_b@example.edu_9_twice.c|right.c=in/a_1_b@example.edu_10_twice.c");
  run_shell(0, GRADE_CLASS " in" WITH_ROSTER);
  expect_grades("1", "Ann Alder=4/4");
}

static void test_gradescope_says_whose_each_folder_is(void **state) {
  (void)state;
  begin_with_canvas();
  put_copies("right.c=in/assignment_7_export/submission_101/twice.c|"
             "wrong.c=in/assignment_7_export/submission_102/twice.c");
  put_file("in/assignment_7_export/submission_metadata.yml",
           "submission_101:\n  :submitters:\n  - :name: Bo Birch\n    :sid: '102'\n    :email: "
           "b@x.example\n"
           "  - :name: Cy Cedar\n    :sid: 103\n  :created_at: 2026-10-02 06:00:00.861687000 Z\n"
           "submission_102:\n  :submitters:\n  - :name: Di Oak\n    :sid: '101'\n    :email: "
           "oak@x.example\n");
  put_file(
      "out/course.ini",
      "[course]\ntime_zone = America/New_York\nlate_penalty = 25\n[lab 1]\ndue = 2026-10-01\n");
  run_shell(1, "cd in; zip -qr ../export.zip .; cd ..; " GRADE_CLASS " export.zip" WITH_ROSTER);
  expect_upload("canvas", "Bo Birch=7.50|Cy Cedar=7.50");
}

int main(int argc, char **argv) {
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  const struct CMUnitTest tests[] = {SCRATCH_TEST(test_part_of_a_name_is_no_id),
                                     SCRATCH_TEST(test_a_date_is_no_id),
                                     SCRATCH_TEST(test_numbered_files_are_not_canvas),
                                     SCRATCH_TEST(test_sections_are_read_or_refused),
                                     SCRATCH_TEST(test_an_inner_folder_is_no_student),
                                     SCRATCH_TEST(test_two_people_never_share_an_id),
                                     SCRATCH_TEST(test_a_moodle_team_reaches_its_members),
                                     SCRATCH_TEST(test_blind_marking_goes_by_number),
                                     SCRATCH_TEST(test_a_canvas_group_reaches_its_members),
                                     SCRATCH_TEST(test_canvas_quizzes_and_anonymous_marking),
                                     SCRATCH_TEST(test_canvas_renames_a_second_archive),
                                     SCRATCH_TEST(test_two_hand_ins_of_one_student),
                                     SCRATCH_TEST(test_a_starter_beside_work_is_not_graded),
                                     SCRATCH_TEST(test_other_platforms_rosters),
                                     SCRATCH_TEST(test_a_student_cannot_pose_as_a_section),
                                     SCRATCH_TEST(test_brightspace_takes_the_last_attempt),
                                     SCRATCH_TEST(test_autolab_takes_the_last_version),
                                     SCRATCH_TEST(test_gradescope_says_whose_each_folder_is)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
