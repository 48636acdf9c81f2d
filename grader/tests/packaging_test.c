// What is handed out and installed: all that a lab needs, and never a solution.
#include <stdlib.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/tests/support.h"

// The make that runs this test must not pass its own settings on.
#define MAKE "env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u SANITIZE -u CFLAGS make -s"

// The scripts behind the targets, with the programs under test.
#define PROGRAMS "\"$(dirname \"$(command -v gpulab)\")\""
#define DIST "sh \"$KIT/grader/setup/dist.sh\" "
#define SHIP(kind) "(cd kit && " DIST kind " " PROGRAMS " ../shipped.tar.gz >/dev/null)"
#define UNPACK " && rm -rf shipped && tar -xf shipped.tar.gz"
#define INSTALL "(export PREFIX=$PWD/prefix; cd kit && sh grader/setup/install.sh " PROGRAMS ")"
#define UNINSTALL "PREFIX=prefix sh kit/grader/setup/install.sh --remove"

#define LAB "kit/labs/01-twice/"
#define SOLVED "#include \"twice.h\"\nvoid twice(float *x, float *y, size_t n) { " TWICE_LOOP " }\n"

// The small kit with a starter, and enough else to be packed.
static void make_kit(void) {
  copy_small_kit(false);
  run_shell(0, "cd kit && rm common && mkdir grader && cp -R \"$KIT/common\" \"$KIT/docs\" "
               "\"$KIT/README.md\" . && cp -R \"$KIT/grader/setup\" grader");
  put_file(LAB "twice.c", "#include \"twice.h\"\nvoid twice(float *x, float *y, size_t n) {}\n");
}

static void the_students_tarball_has_only_the_chosen_starters(void **state) {
  (void)state;
  run_shell(0, "top=$PWD; cd \"$KIT\"; tar -tf \"$(LABS='3 reduction' " DIST "student " PROGRAMS
               " \"$top/kit.tar.gz\")\"");
  expect_within(last_output(), "/labs/03-saxpy/check.c");
  expect_within(last_output(), "/.starters/06-reduction/reduction.cu");
  expect_not_within(last_output(), "solutions");
  expect_not_within(last_output(), "/tests/");
  expect_not_within(last_output(), "02-bandwidth");
  run_shell(2, "top=$PWD; cd \"$KIT\"; LABS=99 " DIST "student " PROGRAMS " \"$top/kit.tar.gz\"");
  expect_within(last_errors(), "no lab \"99\"");
}

// If this fails, a new kind of file needs a rule in kit_files.c, or a new page a link to it.
static void the_source_tarball_has_all_that_git_tracks(void **state) {
  (void)state;
  if (access(".git", F_OK) != 0) skip();
  run_shell(
      0,
      "(cd \"$KIT\" && gpulab-pack whole \"$OLDPWD/whole\") && "
      "git -C \"$KIT\" ls-files | while read -r f; do test -e \"whole/$f\" || echo \"$f\"; done");
  assert_string_equal(last_output(), "");
}

static void strays_are_left_out_wherever_they_lie(void **state) {
  (void)state;
  make_kit();
  const char *strays[] = {LAB "twice.c~",
                          LAB "twice.c.orig",
                          LAB ".twice.c.swp",
                          LAB "twice_solved.c",
                          LAB "old/twice.c",
                          LAB "mine.h",
                          LAB "grades/gradebook.sqlite",
                          LAB "notes.md",
                          "kit/labs/twice.c",
                          "kit/twice.c",
                          "kit/docs/answers.md",
                          "kit/docs/twice.c",
                          "kit/common/include/done.h",
                          "kit/common/probe/twice.cu",
                          "kit/grader/setup/twice.c",
                          "kit/grader/setup/grades.csv",
                          "kit/common/base/io.c.bak",
                          "kit/.starters/01-twice/twice.c"};
  for (size_t i = 0; i < COUNT_OF(strays); i++) put_file(strays[i], "// stray-mark\n" SOLVED);
  put_file(LAB "README.md", "reset keeps twice.c.orig. Staff have twice_solved.c.\n");
  run_shell(0, "echo '// #include \"mine.h\"' >>" LAB "twice.h; " SHIP("whole") UNPACK
            " && mv shipped whole && " SHIP("student") UNPACK
            " && " INSTALL " && GPULAB_KIT=kit gpulab init course && "
            "! grep -rl 'stray-mark' whole shipped prefix course");
  expect_within(last_errors(), "labs/01-twice/twice_solved.c");
}

static void what_a_lab_needs_goes_with_it(void **state) {
  (void)state;
  make_kit();
  put_file(LAB "README.md", "![A](<figures/a b.png>) [More](more%%20on.md#top)\nRun `try.sh`.\n");
  put_file(LAB "more on.md", "<img src=\"../figures/c.svg\">\n");
  put_file(LAB "parts/extra.h", "#if 0\n#include <deeper.inc>\n#endif\n");
  const char *leaves[] = {LAB "figures/a b.png", "kit/labs/figures/c.svg", LAB "try.sh",
                          LAB "deeper.inc",      LAB "reference.h",        LAB "cases.txt"};
  for (size_t i = 0; i < COUNT_OF(leaves); i++) put_file(leaves[i], "\n");
  run_shell(0,
            "echo '#include \"parts/extra.h\"' >>" LAB "twice.h; "
            "printf '#include \"reference.h\"\\n#define CASES \"cases.txt\"\\n' >>" LAB "check.c; "
            "mv " LAB " elsewhere; ln -s ../../elsewhere kit/labs/01-twice; " SHIP("student") UNPACK
            " && diff -r -x '.*' kit/labs shipped/labs && test ! -L shipped/labs/01-twice && "
            "GPULAB_KIT=shipped gpulab init course >/dev/null && diff -rq -x '.*' kit/labs "
            "course/labs | sed 's/.*: //'");
  assert_string_equal(last_output(), "cases.txt\ncheck.c\nlab.ini\nreference.h\n");
}

static void expect_refusal(const char *says) {
  const char *commands[] = {SHIP("student"), SHIP("whole"), INSTALL,
                            "GPULAB_KIT=kit gpulab init course"};
  for (size_t i = 0; i < COUNT_OF(commands); i++) {
    run_shell(3, "%s", commands[i]);
    expect_within(last_errors(), says);
  }
  run_shell(0, "test ! -e shipped.tar.gz && test ! -e prefix && test ! -e course");
}

static void a_solution_is_refused_whatever_its_comments_say(void **state) {
  (void)state;
  make_kit();
  // The kit comes from a tarball, with its record of starters that fail.
  run_shell(0, SHIP("whole") UNPACK " && rm -r kit shipped.tar.gz && mv shipped kit");
  put_file(LAB "twice.c", "// TODO: write it\n" SOLVED);
  expect_refusal("twice.c passes 01-twice");
  put_file(LAB "twice.c", SOLVED "int main(void) {}\n");
  expect_refusal("twice.c");
  run_shell(0, "cd kit && GPULAB_KIT=. gpulab reset 1");
  put_file(LAB "example.c", SOLVED);
  put_file(LAB "README.md", "See example.c.\n");
  expect_refusal("example.c passes 01-twice");
  put_file("kit/solutions/01-twice/twice.c", SOLVED);
  put_file(LAB "example.c", "#include \"../../solutions/01-twice/twice.c\"\n");
  expect_refusal("includes solutions/01-twice/twice.c");
  run_shell(0, "rm " LAB "example.c; echo broken >>" LAB "check.c");
  expect_refusal("cannot tell whether");
}

static void an_edited_starter_is_the_one_handed_out(void **state) {
  (void)state;
  make_kit();
  run_shell(0, SHIP("whole") UNPACK " && rm -r kit && mv shipped kit && echo '// edited' >>" LAB
                                    "twice.c && " SHIP("student") UNPACK
            " && " INSTALL " && mkdir -p labs/01-twice && GPULAB_KIT=kit gpulab reset 1 && "
            "for labs in shipped/labs shipped/.starters prefix/lib/gpulab/labs labs; do "
            "grep -q edited $labs/01-twice/twice.c || exit; done");
  run_shell(0, "GPULAB_KIT=shipped gpulab init course");
  assert_string_equal(last_errors(), ""); // no starter was graded again
}

#define INSTALLED "prefix/lib/gpulab/"

static void install_again_over_the_users_files(void) {
  run_shell(0,
            "cd " INSTALLED "labs && cp -Rp 01-twice 60-mine && echo '; mine' >>01-twice/lab.ini");
  run_shell(0,
            "echo '// newer' >>" LAB "twice.h; rm kit/common/base/gone.h; " INSTALL " && " INSTALL);
  expect_within(last_output(), "lab.ini.new");
  run_shell(0, "cd " INSTALLED
               " && grep -q newer labs/01-twice/twice.h && test ! -e common/base/gone.h && "
               "grep -q mine labs/01-twice/lab.ini && ! grep -q mine labs/01-twice/lab.ini.new");
  run_shell(0, UNINSTALL
            " >/dev/null && cd prefix && find . ! -type d | sort | sed 's|.*/labs/||' | xargs");
  assert_string_equal(
      last_output(),
      "01-twice/lab.ini 60-mine/check.c 60-mine/lab.ini 60-mine/twice.c 60-mine/twice.h\n");
}

static void installing_and_removing_keep_the_users_files(void **state) {
  (void)state;
  make_kit();
  run_shell(0, "touch kit/common/base/gone.h && " INSTALL " && " UNINSTALL
               " && test ! -e " INSTALLED " && " INSTALL);
  install_again_over_the_users_files();
}

static void so_they_do_over_a_release_that_kept_no_checksums(void **state) {
  (void)state;
  make_kit();
  run_shell(0, "touch kit/common/base/gone.h && " INSTALL " && rm " INSTALLED
               ".installed && sleep 0.02");
  install_again_over_the_users_files();
}

static void no_one_is_sent_to_work_in_the_installed_kit(void **state) {
  (void)state;
  make_kit();
  run_shell(2, INSTALL " >/dev/null && prefix/bin/gpulab watch");
  expect_within(last_errors(), "gpulab init");
  run_shell(2, "cd " INSTALLED "labs/01-twice && ../../bin/gpulab watch");
  run_shell(3, "prefix/bin/gpulab reset 1");
  run_shell(0, "prefix/bin/gpulab init . && printf q | prefix/bin/gpulab watch");
  expect_within(last_output(), "Handout: labs/01-twice");
}

static void an_installation_grades_once_its_source_is_gone(void **state) {
  (void)state;
#ifdef __SANITIZE_ADDRESS__
  skip(); // it builds its own programs, so the plain run has covered it
#endif
  run_shell(0, "top=$PWD && (cd \"$KIT\" && " DIST "whole " PROGRAMS
               " \"$top/gpulab-1.tar.gz\") && tar -xf *.gz && mv gpulab-*/ 'the source' && "
               "cp -R 'the source/solutions' answers && export NVCC=\"$(cd \"$KIT\"; sh "
               "grader/setup/find-nvcc.sh)\" && " MAKE
               " -C 'the source' install dist-student CFLAGS=-O0 DESTDIR=\"$PWD/stage\" "
               "PREFIX='/my tools' && "
               "rm -r 'the source' && mv 'stage/my tools' . && mkdir home && chmod 777 home && "
               "chmod 755 . && "
               "echo \"$NVCC\" >nvcc-path");
  // An nvcc below root's home is out of an ordinary user's reach.
  const char *ordinary = "setpriv --reuid=65534 --regid=65534 --clear-groups";
  run_shell(0,
            "as='%s'; $as test -x \"$(cat nvcc-path)\" || as=\n"
            "$as env -u GPULAB_CACHE -u GPULAB_DATA -u XDG_CACHE_HOME -u XDG_DATA_HOME "
            "HOME=\"$PWD/home\" NVCC=\"$(cat nvcc-path)\" "
            "'my tools/bin/gpulab' grade saxpy --from answers --backend emulator && test -f "
            "home/.local/share/gpulab/history.db",
            geteuid() == 0 ? ordinary : "");
  expect_within(last_output(), "pass, 8/8");
  run_shell(0, "cat 'my tools/share/man/man1/gpulab.1'");
  expect_within(last_output(), ".SS grade");
  run_shell(0, "bash -c '. my*/share/bash-completion/completions/gpulab; "
               "COMP_WORDS=(gpulab grade sax) COMP_CWORD=2; _gpulab gpulab sax grade; echo "
               "${COMPREPLY[@]}'");
  assert_string_equal(last_output(), "saxpy\n");
}

static void the_debian_package_grades_and_leaves_nothing_behind(void **state) {
  (void)state;
#ifdef __SANITIZE_ADDRESS__
  skip(); // it ships the plain programs
#endif
  char *dpkg = find_program("dpkg-shlibdeps");
  bool is_from_debians_packages = dpkg && !is_file(".tools/bin/gcc");
  free(dpkg);
  if (!is_from_debians_packages) skip();
  const char *dpkg_here = "PATH=$PATH:/usr/sbin:/sbin dpkg --root=\"$PWD/system\" --log=dpkg.log "
                          "--force-depends,not-root,script-chrootless";
  run_shell(
      0,
      "top=$PWD; cd \"$KIT\"; export NVCC=\"$(sh grader/setup/find-nvcc.sh)\" "
      "PATH=\"$PATH:$KIT/.toolkit/bin\"; sh grader/setup/deb.sh " PROGRAMS
      " 1.2 \"$top\" && cd \"$top\" && "
      "mkdir -p system/var/lib/dpkg && %s -i gpulab_1.2_*.deb && dpkg-deb -f *.deb Depends && "
      "system/usr/bin/gpulab setup && "
      "system/usr/bin/gpulab grade saxpy --from \"$KIT/solutions\" --backend emulator",
      dpkg_here);
  expect_within(last_output(), "libjansson4");
  expect_within(last_output(), "pass, ");
  put_file("system/usr/lib/gpulab/.toolkit/bin/nvcc", "downloaded");
  run_shell(0,
            "! dpkg-deb -c *.deb | grep -e solutions/ -e toolkit/ && %s -r gpulab && test ! -e "
            "system/usr/lib/gpulab",
            dpkg_here);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(the_students_tarball_has_only_the_chosen_starters),
      SCRATCH_TEST(the_source_tarball_has_all_that_git_tracks),
      SCRATCH_TEST(strays_are_left_out_wherever_they_lie),
      SCRATCH_TEST(what_a_lab_needs_goes_with_it),
      SCRATCH_TEST(a_solution_is_refused_whatever_its_comments_say),
      SCRATCH_TEST(an_edited_starter_is_the_one_handed_out),
      SCRATCH_TEST(installing_and_removing_keep_the_users_files),
      SCRATCH_TEST(so_they_do_over_a_release_that_kept_no_checksums),
      SCRATCH_TEST(no_one_is_sent_to_work_in_the_installed_kit),
      SCRATCH_TEST(an_installation_grades_once_its_source_is_gone),
      SCRATCH_TEST(the_debian_package_grades_and_leaves_nothing_behind),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
