// What set-up chooses and says, on made-up machines with made-up downloaders. try-system.sh runs
// the real ones.
#include <string.h>

#include "common/base/memory.h"
#include "grader/tests/support.h"

#define SETUP                                                                                      \
  "chmod -R +x tools; env -u NVCC -u GPULAB_CUDA -u CC TOP=\"$PWD\" PATH=\"$PWD/tools:$PATH\" "
#define SCRIPT " sh kit/grader/setup/setup.sh "

// `compile` is what it does when it is asked to compile.
static void put_nvcc(const char *path, const char *version, const char *compile) {
  put_file(path,
           "#!/bin/sh\ncase $1 in\n--version) echo 'release, V%s' ;;\n"
           "--list-gpu-code) printf 'sm_75\\nsm_90\\n' ;;\n*) %s ;;\nesac\n",
           version, compile);
}

#define CLASH "echo 'math.h(1): error: a clash'; exit 1"

// Both downloaders print their arguments, and deliver tools/delivery as nvcc.
static void make_machine(int gcc, int glibc_minor, const char *card) {
  run_shell(0, "rm -rf kit; mkdir -p kit/grader && cp -R \"$KIT/grader/setup\" kit/grader");
  put_file("tools/g++", "#!/bin/sh\necho %d %d\n", gcc, glibc_minor);
  put_file("tools/nvidia-smi", "#!/bin/sh\necho '%s'\n", card);
  put_file("tools/nvdisasm", "#!/bin/sh\n");
  put_nvcc("tools/nvcc", "12.1.105", CLASH);
  put_nvcc("tools/delivery", "13.9.1", "true");
  put_file("tools/python3",
           "#!/bin/sh\n[ \"$3\" = install ] || exit 0\nuntil [ $1 = --target ]; do shift; done\n"
           "echo \"pip: $*\"; install -D \"$TOP/tools/delivery\" \"$2/nvidia/cu13/bin/nvcc\"\n");
  put_file("tools/micromamba",
           "#!/bin/sh\ncase $* in *--dry-run*) echo '  Total download: 99MB'; exit ;; esac\n"
           "echo \"conda: $*\"; install -D \"$TOP/tools/delivery\" \"$4/bin/nvcc\"\n");
}

static void the_toolkit_fits_the_c_library_the_compiler_the_driver_and_the_card(void **state) {
  (void)state;
  const struct {
    int gcc, glibc_minor;
    const char *card, *download;
    bool has_own_gcc;
  } machines[] = {
      {12, 36, "", "nvidia-cuda-nvcc==13.0.*", false},
      {14, 41, "580.65.06, 9.0", "nvidia-cuda-nvcc==13.0.*", false},
      {15, 43, "", "nvidia-cuda-nvcc==13.2.*", false},
      {16, 43, "", "cuda-nvcc-impl=13.2", true},
      {12, 36, "535.247.01, 8.6", "cuda-nvcc-impl=12.9", false},
      {14, 41, "550.163.01, 8.6", "cuda-nvcc-impl=12.9", true},
      {13, 39, "580.65.06, 6.1", "cuda-nvcc-impl=12.9", false},
      {15, 43, "580.65.06, 6.1", "cuda-nvcc-impl=12.9", true},
      {12, 36, "470.256.02, 3.5", "nvidia-cuda-nvcc==13.0.*", false},
  };
  for (size_t i = 0; i < COUNT_OF(machines); i++) {
    make_machine(machines[i].gcc, machines[i].glibc_minor, machines[i].card);
    run_shell(0, SETUP SCRIPT "toolkit && cd kit && ls -A | xargs");
    const char *said = last_output();
    expect_within(said, "does not compile here: math.h(1): error: a clash");
    expect_within(said, machines[i].download);
    assert_int_equal(strstr(said, "gxx=13") != NULL, machines[i].has_own_gcc);
    expect_within(said, " MB");
    assert_true(strstr(said, " MB") < strstr(said, machines[i].download));
    expect_within(said, "\n.toolkit grader\n");
  }
}

static void an_nvcc_is_kept_only_while_it_fits(void **state) {
  (void)state;
  make_machine(12, 36, "580.65.06, 9.0");
  put_nvcc("tools/nvcc", "13.0.88", "true");
  run_shell(0, SETUP SCRIPT "toolkit && test ! -e kit/.toolkit");
  assert_string_equal(last_output(), "");
  put_file("tools/nvidia-smi", "#!/bin/sh\necho '550.163.01, 9.0'\n");
  run_shell(0, SETUP "NVCC=\"$PWD/tools/nvcc\"" SCRIPT "toolkit && test ! -e kit/.toolkit");
  expect_within(last_errors(), "needs driver 580, and this is 550");
  put_nvcc("tools/delivery", "12.9.86", "true");
  run_shell(0, SETUP SCRIPT
            "toolkit && cd kit && env -u NVCC PATH=../tools:$PATH sh grader/setup/find-nvcc.sh");
  expect_within(last_output(), "/kit/.toolkit/bin/nvcc\n");
  run_shell(0, SETUP SCRIPT "toolkit");
  assert_string_equal(last_output(), "");
}

static void a_download_that_does_not_work_changes_nothing(void **state) {
  (void)state;
  make_machine(12, 36, "");
  put_file("kit/.toolkit/mine", "%s", "");
  put_nvcc("tools/delivery", "13.0.88", CLASH);
  run_shell(3, SETUP SCRIPT "toolkit");
  expect_within(last_output(), "gxx=13"); // the second try
  expect_within(last_errors(), "nvcc 13.0 does not compile here");
  put_file("tools/python3", "#!/bin/sh\n[ \"$3\" != install ]\n");
  run_shell(3, SETUP SCRIPT "toolkit");
  expect_within(last_errors(), "could not download nvcc 13.0");
  run_shell(0, "cd kit && ls -A . .toolkit | xargs");
  assert_string_equal(last_output(), ".: .toolkit grader .toolkit: mine\n");
}

static void a_version_can_be_asked_for(void **state) {
  (void)state;
  make_machine(12, 36, "");
  put_nvcc("tools/nvcc", "13.0.88", "true");
  run_shell(3, "ln -s \"$KIT/common\" kit; " SETUP "GPULAB_KIT=kit gpulab setup --cuda 11.8");
  expect_within(last_errors(), "from 12.4");
  run_shell(0, SETUP "GPULAB_KIT=kit gpulab setup --cuda 12.6");
  expect_within(last_output(), "cuda-nvcc-impl=12.6");
}

static void with_no_root_nothing_is_asked_of_the_system(void **state) {
  (void)state;
  make_machine(12, 36, "");
  put_file("tools/gcc", "#!/bin/sh\nexit 1\n");
  put_file("tools/apt-get", "#!/bin/sh\necho \"apt-get: $*\"; touch empty.deb\n");
  put_file("tools/dpkg-deb", "#!/bin/sh\nmkdir -p usr/include; touch usr/include/csv.h\n");
  run_shell(0, SETUP "NO_ROOT=1" SCRIPT "build && test -f kit/.tools/include/csv.h");
  const char *said = last_output();
  expect_within(said, "99 MB");
  expect_within(strstr(said, "99 MB"), "conda: install");
  expect_within(strstr(said, "conda: install"), "gcc=13");
  expect_within(said, " download libiberty-dev libinih-dev");
  expect_not_within(strstr(said, "apt-get: "), "install");
  assert_string_equal(last_errors(), ""); // every library of the grader has a source
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(the_toolkit_fits_the_c_library_the_compiler_the_driver_and_the_card),
      SCRATCH_TEST(an_nvcc_is_kept_only_while_it_fits),
      SCRATCH_TEST(a_download_that_does_not_work_changes_nothing),
      SCRATCH_TEST(a_version_can_be_asked_for),
      SCRATCH_TEST(with_no_root_nothing_is_asked_of_the_system),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
