// gpulab class: downloads as they come, and runs that are interrupted.
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/result/result.h"
#include "grader/tests/class_support.h"

static void test_messy_files_grade_as_a_clean_one(void **state) {
  (void)state;
  begin_class();
  run_shell(0,
            "set -e; put() { mkdir -p \"in/${1%%/*}\"; cat > \"in/$1\"; }\n"
            "put clean/twice.c < right.c; put shouts/TWICE.C < right.c\n"
            "put again/twice-1.c < right.c; put 'browser/twice (2).c.txt' < right.c\n"
            "sed 's/$/\\r/' right.c | put crlf/twice.c\n"
            "{ printf '\\357\\273\\277'; cat right.c; } | put bom/twice.c\n"
            "iconv -f UTF-8 -t UTF-16 right.c | put utf16/twice.c\n"
            "iconv -f UTF-8 -t GBK right.c | put '张伟/twice.c'\n"
            "put \"Zoë O'Neil, Jr/homework.c\" < right.c\n"
            "put kit/labs/01-twice/twice.c < right.c; put kit/labs/01-twice/check.c < wrong.c\n"
            "put kit/solutions/01-twice/twice.c < wrong.c; put kit/.git/twice.c < wrong.c\n"
            "put starter/twice.c < kit/labs/01-twice/twice.c; put starter/twice_final.c < right.c\n"
            "put mac/a/twice.c < right.c; put mac/__MACOSX/a/twice.c < wrong.c\n"
            "put mac/a/._twice.c < wrong.c; cd in; zip -qrm inner.zip mac\n"
            "tar czf nested.tar.gz inner.zip --remove-files; cd ..; zip -qr all.zip in");
  const char *downloads[] = {"in", "all.zip"};
  for (size_t i = 0; i < COUNT_OF(downloads); i++) {
    run_shell(0, GRADE_CLASS " %s", downloads[i]);
    expect_within(last_output(), i == 0 ? "Students: 12. Submissions graded in this run: 1."
                                        : "Students: 12. Submissions graded in this run: 0.");
    expect_within(last_output(), "01-twice: 12 pass.");
    expect_within(last_output(), "homework.c was graded as twice.c");
  }
  run_shell(0, "test $(ls out/feedback | wc -l) = 12 && cat out/feedback/张伟.txt");
  expect_within(last_output(), "pass, 4/4 points");
}

static void test_a_students_own_headers_are_graded_too(void **state) {
  (void)state;
  begin_class();
  put_twice("body.c", "for (size_t i = 0; i < n; i++) y[i] = FACTOR * x[i];");
  run_shell(
      0,
      "set -e; put() { mkdir -p \"in/${1%%/*}\"; cat > \"in/$1\"; }\n"
      "for who in nested renamed twins; do\n"
      "{ echo '#include \"mine.h\"'; cat body.c; } | put $who/twice.c; done\n"
      "echo '#include \"lib/factor.h\"' | put nested/mine.h\n"
      "echo '#define FACTOR 2' | put nested/lib/factor.h; echo 'int edited;' | put nested/twice.h\n"
      "cp in/nested/lib/factor.h in/renamed/Mine-1.h; cp in/renamed/*.h in/twins\n"
      "echo '#define FACTOR 3' | put twins/mine-2.h");
  run_shell(1, GRADE_CLASS " in");
  expect_within(last_output(), "Your copy of twice.h differs from the kit's");
  expect_grades("1", "nested=4/4|renamed=4/4|twins=ambiguous");
  run_shell(1, "sed -i s/2/4/ in/nested/lib/factor.h; " GRADE_CLASS " in");
  expect_grades("1", "nested=0/4|renamed=4/4|twins=ambiguous");
}

static void test_unusable_hand_ins_name_their_cause(void **state) {
  (void)state;
  begin_class();
  run_shell(0,
            "set -e; mkdir in/two in/pdf in/empty in/huge in/binary in/escapes\n"
            "mkdir in/rar; echo 'Rar!' > in/rar/twice.rar\n"
            "cp right.c in/two/twice.c; cp wrong.c in/two/twice-1.c; touch in/pdf/twice.pdf\n"
            "touch in/notes.txt; echo PK broken > in/damaged.zip; cp /bin/true in/binary/twice.c\n"
            "yes | head -c 2000000 > in/huge/twice.c; cp right.c twice.c; zip -q 1.zip twice.c\n"
            "zip -q 2.zip 1.zip; zip -q 3.zip 2.zip; zip -q in/deep.zip 3.zip\n"
            "truncate -s 300M zeros; tar -Sczf in/bomb.tgz twice.c zeros\n"
            "yes right.c | head -20001 | tar -czf in/many.tgz --transform s/.c$// -T -\n"
            "tar -Pcf in/escapes/a.tar --transform \"s,.*,$PWD/in/../escaped/twice.c,\" twice.c");
  run_shell(1, GRADE_CLASS " in");
  expect_within(last_output(), "no student's:\n  notes.txt");
  export_json();
  const char *expected[][3] = {{"two", "ambiguous", "twice-1.c and twice.c differ"},
                               {"pdf", "missing", "Handed in: twice.pdf"},
                               {"empty", "missing", "There is no twice.c"},
                               {"damaged", "unreadable", "Cannot read damaged.zip"},
                               {"binary", "unreadable", "not a text file"},
                               {"huge", "unreadable", "limit of 1 MiB"},
                               {"deep", "unreadable", "only 3 deep"},
                               {"bomb", "unreadable", "256 MiB unpacked"},
                               {"many", "unreadable", "20000 files"},
                               {"rar", "unreadable", "Cannot read twice.rar"}};
  for (size_t i = 0; i < COUNT_OF(expected); i++) {
    const json_t *entry = expect_verdict(expected[i][0], expected[i][1]);
    expect_in_json(entry, expected[i][2]);
    assert_false(is_set_at(entry, "points"));
  }
  expect_verdict("escapes", "pass");
  run_shell(1, "test -e escaped");
}

static void test_canvas_round_trip(void **state) {
  (void)state;
  begin_class();
  put_file("canvas.csv", "Student,ID,SIS Login ID,Section,Quiz (11),Lab 1 (12),Final Score\n"
                         ",,,,,Manual Posting,\n    Points Possible,,,,5.00,20.00,(read only)\n"
                         "\"Roe, Jane\",4107,jroe,A,5.00,,50\n\"R_2_3, D\",4108,dr,A,1.00,,9\n"
                         "\"Poe, Al\",4109,apoe,A,2.00,7.00,9\n\"Student, Test\",9,x,A,,,\n");
  run_shell(0,
            "cp right.c in/roejane_LATE_4107_99812_twice-1.c; cp right.c in/roejane_555_9_twice.c;"
            "cp wrong.c in/r_2_3d_4108_99813_twice.c; zip -qj submissions.zip in/*");
  run_shell(1, GRADE_CLASS " submissions.zip --roster canvas.csv");
  expect_within(last_output(), "Missing:\n  Poe, Al (4109), 01-twice\n\n");
  expect_within(last_output(),
                "roejane (555), 01-twice: the roster does not settle whose it is. It may be Roe");
  expect_within(last_output(), "Roe, Jane (4107), 01-twice: The download marks this as late.");
  run_shell(0, "gpulab export out --format canvas");
  assert_string_equal(last_output(),
                      "Student,ID,SIS Login ID,Section,Lab 1 (12)\n"
                      "    Points Possible,,,,20.00\n\"Roe, Jane\",4107,jroe,A,20.00\n"
                      "\"R_2_3, D\",4108,dr,A,0.00\n");
  expect_within(last_errors(), "Left out: roejane (555)");
  put_file("names.csv", "Name,Student\n555,-\n");
  run_shell(1, GRADE_CLASS " submissions.zip --names names.csv");
  run_shell(0, "gpulab export out --format canvas --column quiz --zero-missing --overwrite");
  expect_within(last_output(), "jroe,A,5.00\n");
  expect_within(last_output(), "apoe,A,0.00\n");
  expect_not_within(last_output(), "Student, Test");
  run_shell(2, "gpulab export out --format canvas --column exam");
  expect_within(last_errors(), "Lab 1 (12)");
}

static void test_moodle_round_trip(void **state) {
  (void)state;
  begin_class();
  put_file("sheet.csv",
           "Identifier;Full name;Grade;Maximum Grade;Last modified (grade);Feedback comments\n"
           "Participant 51;Jane Roe;;100,00;-;\nParticipant 52;Al Poe;;100,00;-;Keep me\n"
           "Participant 53;Bo Li;3,00;100,00;-;\n");
  run_shell(0, "cd in; mkdir 'Jane Roe_51_assignsubmission_file_' Team_53_assignsubmission_file;"
               "for d in *; do cp ../right.c \"$d/twice.c\"; done;"
               "cp ../wrong.c 'Al Poe_52_assignsubmission_file_twice.c'; zip -qr ../moodle.zip .");
  run_shell(1, GRADE_CLASS " moodle.zip");
  run_shell(2, "gpulab export out --format moodle");
  run_shell(0, "gpulab export out --format moodle --roster sheet.csv | tail -n +2");
  assert_string_equal(
      last_output(),
      "Participant 51;Jane Roe;\"100,00\";\"100,00\";-;\"01-twice (Twice): pass, 4/4 points\"\n"
      "Participant 52;Al Poe;\"0,00\";\"100,00\";-;Keep me\n");
  expect_within(last_errors(), "Left out: Team (participant-53)");
}

static void test_blackboard_takes_the_last_attempt(void **state) {
  (void)state;
  begin_class();
  run_shell(0, "cd in; a=Lab_1_j_roe_attempt_2026-09-0; b=Lab_1_apoe_attempt_2026-09-01-10-00-00;"
               "cp ../wrong.c ${a}1-10-00-00_twice.c; cp ../right.c ${a}2-09-00-00_twice.c;"
               "touch ${a}1-10-00-00.txt ${a}2-09-00-00.txt $b.txt; zip -q ../gradebook_x.zip *");
  run_shell(1, GRADE_CLASS " gradebook_x.zip");
  export_json();
  expect_verdict("j_roe", "pass");
  expect_verdict("apoe", "missing");
}

static void expect_graded(int status, const char *arguments, int count) {
  run_shell(status, GRADE_CLASS " %s", arguments);
  char *line = format_string("graded in this run: %d.", count);
  expect_within(last_output(), line);
  free(line);
}

static void test_only_changes_are_graded(void **state) {
  (void)state;
  begin_class();
  run_shell(0, "mkdir -p in/a in/b late/c; cp right.c in/a/twice.c; cp wrong.c in/b/twice.c;"
               "cp right.c late/c/twice.c");
  expect_graded(1, "in", 2);
  expect_graded(1, "in", 0);
  put_twice("in/b/twice.c", TWICE_LOOP);
  expect_graded(0, "in", 1);
  run_shell(0, "sed -i 's/correct = 3/correct = 5/' kit/labs/*/lab.ini");
  expect_graded(0, "late", 0); // the earlier students stay, and get the new points too
  export_json();
  assert_true(number_at(expect_verdict("b", "pass"), "points") == 6);
  long long seed = json_integer_value(json_object_get(last_json(), "seed"));
  run_shell(1, "grep -rq %lld out/feedback", seed);
}

static void hand_in_distinct(int count) {
  run_shell(0, "for i in $(seq %d); do mkdir in/$i; sed \"1i // $i\" right.c > in/$i/twice.c; done",
            count);
}

static void test_resumes_after_a_kill(void **state) {
  (void)state;
  begin_class();
  hand_in_distinct(5);
  run_shell(0, GRADE_CLASS
            " in --jobs 1 & pid=$!\n"
            "until gpulab export out | grep -q ,pass, || ! kill -0 $pid; do sleep 0.02; done\n"
            "kill -9 $pid; wait $pid; gpulab export out");
  expect_within(last_output(), ",pending,,");
  run_shell(0, "echo '{\"verd' > out/work/results/$(ls out/work/tasks | tail -1).json");
  run_shell(0, GRADE_CLASS " in");
  expect_within(last_output(), "01-twice: 5 pass.");
  expect_not_within(last_output(), "this run: 5");
}

static void test_a_full_disk_is_no_zero(void **state) {
  (void)state;
  begin_class();
  // Its object file cannot fit into the space that is freed below.
  put_twice("right.c", "static volatile char ballast[1 << 19] = {1}; ballast[1] = 1;" TWICE_LOOP);
  hand_in_distinct(2);
  run_shell(0, "mkdir disk; unshare -rm mount -t tmpfs none disk || echo no");
  if (*last_output()) skip();
  put_file("steps.sh",
           "mount -t tmpfs -o size=1m none disk; export GPULAB_KIT=$PWD/kit\n"
           "grade() { gpulab class in --no-sandbox --out disk/out >&2; echo \"$1 $?\"; }\n"
           "mkdir -p early/none; gpulab class early --lab 1 --no-sandbox --out disk/out >&2\n"
           "cat /dev/zero > disk/filler; grade out-full\n"
           "truncate -s -200k disk/filler; TMPDIR=$PWD/disk grade temporary-full\n"
           "gpulab export disk/out | grep -c ,fault,,\n"
           "rm disk/filler; grade freed; gpulab export disk/out | grep -c ,pass,\n");
  run_shell(0, "unshare -rm sh steps.sh");
  assert_string_equal(last_output(), "out-full 3\ntemporary-full 3\n2\nfreed 1\n2\n");
}

static void test_a_timed_run_has_the_cores_to_itself(void **state) {
  (void)state;
  copy_small_kit(true);
  char *body =
      format_string("usleep(20000); FILE *log = fopen(\"%s/log\", \"a\");\n"
                    "fprintf(log, \"NAME %%s %%d\\n\", n > 10000 ? \"timed\" : \"checked\", "
                    "getpid()); "
                    "fclose(log);\n" TWICE_LOOP,
                    scratch_folder());
  put_twice("logs.c", body);
  free(body);
  run_shell(0, "for i in a b c; do mkdir -p in/$i; sed s/NAME/$i/ logs.c > in/$i/twice.c; done");
  // On a busy machine a time is measured again, by another process, and may stay untrusted.
  run_shell(0, GRADE_CLASS " in --jobs 3 || test $? = 3");
  run_shell(0, "uniq log | grep timed | sort | uniq -d; grep -o '. timed' log | sort -u");
  assert_string_equal(last_output(), "a timed\nb timed\nc timed\n");
}

static void test_a_killed_program_is_no_zero(void **state) {
  (void)state;
  begin_class();
  char *body =
      format_string("if (remove(\"%s/once\") == 0) raise(SIGTERM);" TWICE_LOOP, scratch_folder());
  put_twice("in/a/twice.c", body);
  free(body);
  run_shell(0, "touch once; " GRADE_CLASS " in");
  expect_within(last_errors(), "Trying again: 1.");
}

static void test_student_text_stays_text(void **state) {
  (void)state;
  begin_class();
  put_twice("in/=cmd|'$(touch pwned)' <b>&\033[2J/twice.c",
            "printf(\"\\033[2J]]></failure>\\xff\\1\");");
  run_shell(1, GRADE_CLASS " in");
  expect_not_within(last_output(), "\033");
  run_shell(0, "gpulab export out --format csv");
  expect_within(last_output(), "\n\"'=cmd|");
  run_shell(0, "gpulab export out --format junit");
  expect_within(last_output(), "&#60;b&#62;&#38;?[2J\" tests=\"1\" failures=\"1\"");
  expect_within(last_output(), "?[2J]]&#62;&#60;/failure&#62;??");
  run_shell(1, "find . -name pwned | grep . || grep -r \"$(printf '\\033')\" out/feedback");
}

static void test_platform_formats(void **state) {
  (void)state;
  begin_class();
#define GRADE_FOR "GPULAB_KIT=$PWD/kit gpulab grade --format "
  run_shell(0, "cp right.c in/Twice-1.c; " GRADE_FOR "autolab --submission in");
  assert_string_equal(last_output(), "{\"scores\":{\"01-twice\":4}}\n");
  run_shell(0, GRADE_FOR "prairielearn --submission right.c");
  expect_in_json(last_json(), "{\"gradable\":true,\"score\":1,");
  run_shell(1, "cp wrong.c in/twice.c; " GRADE_FOR "gradescope --submission in");
  expect_in_json(last_json(), "\"score\":0,\"max_score\":4,\"status\":\"failed\"");
  expect_in_json(last_json(), "Keep only one");
  run_shell(3, "echo broken > kit/labs/01-twice/check.c; " GRADE_FOR
               "gradescope --submission right.c");
  assert_false(is_set_at(last_json(), "score") || is_set_at(last_json(), "tests"));
  run_shell(3, GRADE_FOR "prairielearn --submission right.c");
  expect_in_json(last_json(), "\"gradable\":false");
}

static void test_wrong_usage(void **state) {
  (void)state;
  begin_class();
  const char *cases[][2] = {{"in", "found no students"},
                            {"right.c", "as a folder, a zip or a tar file"},
                            {"nowhere", "No such file"},
                            {".", "--out must be outside"},
                            {"in --jobs 0", "at least 1"},
                            {"in --gres gpu:1", "go with --slurm"},
                            {"in --roster right.c", "no header row"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    run_shell(2, GRADE_CLASS " %s", cases[i][0]);
    expect_within(last_errors(), cases[i][1]);
  }
  run_shell(2, "gpulab export in");
  run_shell(1, "test -e out");
}

int main(int argc, char **argv) {
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  const struct CMUnitTest tests[] = {SCRATCH_TEST(test_messy_files_grade_as_a_clean_one),
                                     SCRATCH_TEST(test_a_students_own_headers_are_graded_too),
                                     SCRATCH_TEST(test_unusable_hand_ins_name_their_cause),
                                     SCRATCH_TEST(test_canvas_round_trip),
                                     SCRATCH_TEST(test_moodle_round_trip),
                                     SCRATCH_TEST(test_blackboard_takes_the_last_attempt),
                                     SCRATCH_TEST(test_only_changes_are_graded),
                                     SCRATCH_TEST(test_resumes_after_a_kill),
                                     SCRATCH_TEST(test_a_full_disk_is_no_zero),
                                     SCRATCH_TEST(test_a_timed_run_has_the_cores_to_itself),
                                     SCRATCH_TEST(test_a_killed_program_is_no_zero),
                                     SCRATCH_TEST(test_student_text_stays_text),
                                     SCRATCH_TEST(test_platform_formats),
                                     SCRATCH_TEST(test_wrong_usage)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
