// Rosters as people save them, and finding someone in one.
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/intake/sender.h"
#include "grader/course/roster/match.h"
#include "grader/course/roster/roster.h"
#include "grader/os/files.h"
#include "grader/os/user_text.h"
#include "grader/result/result.h"
#include "grader/tests/support.h"

static void expect_match(const Roster *roster, const char *platform, const char *id,
                         const char *name, const char *whom) {
  People people = people_index(roster->people);
  json_t *sender = sender_make(platform, id, name);
  Match match = match_sender(&people, sender, "01-twice");
  const char *found = json_array_size(match.owners) ? text_at(json_array_get(match.owners, 0), "id")
                      : match.is_uncertain          ? "uncertain"
                                                    : "no one";
  if (strcmp(found, whom) != 0)
    fail_msg("%s is %s, not %s, in:\n%s", id, found, whom, roster->text);
  match_free(&match);
  json_decref(sender);
  people_free(&people);
}

static void test_rosters_read_alike(void **state) {
  (void)state;
  const char *forms[] = {
      "ID,Name,Login\n17,\"Müller, Zoë\",zm\n18,张伟,zw\n",
      "\xef\xbb\xbfid;NAME;login\r\n17;Müller, Zoë;ZM\r\n;;\r\n18;张伟;zw\r\n",
      "Parallel Computing, autumn\n\nStudent ID\tFirst name\tLast name\tE-mail\n"
      "17\tZoë\tMüller\tzm@example.edu\n\n18\t伟\t张\tzw@example.edu\nTotal\n",
      "sep=;\n Login ; Full Name ; ID \n zm ; Zoë Müller ; 17 \nzw;张 伟;18\nzw;张 伟;18\n-;-;-",
      "OrgDefinedId,Username,Last Name,First Name,End-of-Line "
      "Indicator\n#17,#zm,Müller,Zoë,#\n#18,#zw,张,伟,#\n",
      "姓名,学号,Login,Note\nZoë Müller,17,zm,\"two\nlines\"\n张伟,18,sid,a \"nickname\"\n",
      "Name;Vorname;Matrikelnummer;Login\nMüller;Zoë;17;zm\n张;伟;18;zw\n"};
  for (size_t i = 0; i < COUNT_OF(forms); i++) {
    put_file("roster.csv", "%s", forms[i]);
    char *path = path_join(scratch_folder(), "roster.csv");
    Roster roster;
    Text error = {0};
    if (!roster_read(&roster, path, NULL, &error)) fail_msg("%s", text_string(&error));
    assert_int_equal(json_array_size(roster.people), 2);
    const char *folders[] = {"017", "zm", "muller_zoe", "Zoe\xcc\x88 Mu\xcc\x88ller"};
    for (size_t j = 0; j < COUNT_OF(folders); j++)
      expect_match(&roster, "folder", folders[j], folders[j], "17");
    expect_match(&roster, "moodle", "participant-17", "张伟", "18");
    expect_match(&roster, "folder", "lab-17", "lab-17", "no one");
    expect_match(&roster, "folder", "muller", "muller", "uncertain");
    roster_free(&roster);
    free(path);
  }
}

static void test_namesakes_are_not_guessed(void **state) {
  (void)state;
  Roster roster;
  Text error = {0};
  assert_true(roster_parse(
      &roster, "id,name,login\n1,Li Nan,\n2,Lin An,\n3,Al Bo,4\n4,Cy Do,albo\n", "", &error));
  expect_match(&roster, "folder", "linan", "linan", "uncertain");
  expect_match(&roster, "folder", "Lin An", "Lin An", "2");
  expect_match(&roster, "canvas", "2", "linan", "2");
  expect_match(&roster, "folder", "4", "4", "uncertain");
  expect_match(&roster, "folder", "albo", "albo", "uncertain");
  roster_free(&roster);
}

static void test_bad_rosters_name_the_cause(void **state) {
  (void)state;
  const char *cases[][2] = {{"id,name\n1,A\n\n1,B\n", "lines 2 and 4 give the id 1"},
                            {"id,name\n1,\"A\n2,B\n", "line 2 opens a quotation"},
                            {"id,note,name\n1,\"two\nlines\",A\n2,\"x,B\n3,y,C\n4,z,\"D, d\"\n",
                             "line 4 opens a quotation"},
                            {"id,name\n1,\"A\n2,B\"\n", "line 2 opens a quotation"},
                            {"numero,prenume\n1,A\n", "It starts with: numero,prenume"},
                            {"id,name\n", "no students"},
                            {"1,A\n", "no header row"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Roster roster;
    Text error = {0};
    assert_false(roster_parse(&roster, cases[i][0], "", &error));
    expect_within(text_string(&error), cases[i][1]);
    text_free(&error);
    roster_free(&roster);
  }
}

static void test_other_headings_can_be_named(void **state) {
  (void)state;
  const char *text = "Lp.,Imię i nazwisko,Numer albumu,ID\n1,Ola Żuk,4107,9\n";
  Roster roster;
  Text error = {0};
  assert_true(roster_parse(&roster, text, "name=imię i nazwisko, id=Numer albumu", &error));
  expect_match(&roster, "folder", "Ola Zuk", "Ola Zuk", "4107");
  roster_free(&roster);
  assert_false(roster_parse(&roster, text, "name=Nazwisko", &error));
  expect_within(text_string(&error), "no column \"nazwisko\". Its header is: Lp.,Imię");
  roster_free(&roster);
  text_free(&error);
}

// A name is read rightly or not at all, however long the roster.
static void test_no_encoding_is_guessed_wrongly(void **state) {
  (void)state;
  const char *cases[][3] = {{"CP1252", "Zoë Müller", "José Núñez"},
                            {"CP1250", "Jiří Dvořák", "Łukasz Żółć"},
                            {"CP1251", "Иван Петров", "Ольга Ким"},
                            {"SHIFT_JIS", "山田 太郎", "鈴木 さくら"},
                            {"BIG5", "陳大文", "林美玲"},
                            {"CP949", "김민준", "이똠방"},
                            {"GBK", "张伟", "王芳"},
                            {"UTF-16", "张伟", "Zoë"}};
  char *path = path_join(scratch_folder(), "roster.csv");
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    for (int rows = 1; rows <= 100; rows *= 10) {
      run_shell(0,
                "{ echo id,name; seq %d | sed 's/.*/&1,%s\\n&2,%s/'; } | iconv -f UTF-8 -t %s > "
                "roster.csv",
                rows, cases[i][1], cases[i][2], cases[i][0]);
      for (int is_told = 0; is_told < 2; is_told++) {
        set_encoding_of_names(is_told ? cases[i][0] : "no such encoding");
        Roster roster;
        Text error = {0};
        if (roster_read(&roster, path, NULL, &error))
          assert_string_equal(text_at(json_array_get(roster.people, 1), "name"), cases[i][2]);
        else
          expect_within(is_told ? "" : text_string(&error), "its encoding cannot be told");
        text_free(&error);
        roster_free(&roster);
      }
    }
  free(path);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(test_rosters_read_alike), SCRATCH_TEST(test_namesakes_are_not_guessed),
      SCRATCH_TEST(test_bad_rosters_name_the_cause), SCRATCH_TEST(test_other_headings_can_be_named),
      SCRATCH_TEST(test_no_encoding_is_guessed_wrongly)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
