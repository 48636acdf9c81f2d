// gpulab doctor, on made-up system trees and tools.
#include <string.h>

#include "common/base/memory.h"
#include "grader/result/remedies.h"
#include "grader/tests/support.h"

#define DOCTOR                                                                                     \
  "chmod -R +x tools cuda; PATH=$PWD/tools:$PATH NVCC=$PWD/cuda/bin/nvcc gpulab doctor --root "    \
  "root"

static void fake_toolkit(const char *version, int newest_gcc) {
  put_file("cuda/bin/nvcc",
           "#!/bin/sh\ncase $1 in\n--version) echo 'release, V%s' ;;\n"
           "--list-gpu-code) printf 'sm_75\\nsm_90\\n' ;;\n*) exit 1 ;;\nesac\n",
           version);
  put_file("cuda/include/crt/host_config.h", "#if __GNUC__ > %d\n", newest_gcc);
}

static void fake_smi(int status, const char *output) {
  put_file("tools/nvidia-smi", "#!/bin/sh\necho '%s'\nexit %d\n", output, status);
}

// A machine with a card on its bus, held by `driver`.
static void fake_machine(const char *driver) {
  fake_toolkit("13.0.88", 99);
  put_file("root/etc/os-release", "PRETTY_NAME=\"Made-up Linux\"\n");
  put_file("root/sys/bus/pci/devices/01/vendor", "0x10de\n");
  put_file("root/sys/bus/pci/devices/01/class", "0x030000\n");
  run_shell(0, "ln -s ../../drivers/%s root/sys/bus/pci/devices/01/driver", driver);
  fake_smi(6, "No devices were found");
}

static void expect_doctor_says(const char *fact, const char *remedy) {
  run_shell(3, DOCTOR);
  expect_within(last_output(), fact);
  expect_within(last_output(), remedy);
}

static void this_machine_is_ready_and_is_left_as_it_was(void **state) {
  (void)state;
  run_shell(0, "mkdir cache tmp; GPULAB_CACHE=$PWD/cache TMPDIR=$PWD/tmp gpulab doctor && rmdir "
               "cache tmp && test ! -e data");
  expect_within(last_output(), "compiled, and ran on");
  expect_within(last_output(), "32 MiB copies");
  expect_within(last_output(), "ran with ASan");
  expect_within(last_output(), "they fit each other");
}

static void no_card_is_fine(void **state) {
  (void)state;
  fake_machine("none");
  run_shell(3, "rm -r root/sys; " DOCTOR); // the made-up nvcc cannot compile the kernel
  expect_within(last_output(), "That is fine: the emulator");
  expect_within(last_output(), "ok    driver     none is needed");
  expect_within(last_output(), "Made-up Linux");
}

static void another_driver_holds_the_card(void **state) {
  (void)state;
  fake_machine("nouveau");
  expect_doctor_says("nouveau holds the card", "blacklist nouveau");
}

static void the_driver_does_not_drive_the_card(void **state) {
  (void)state;
  fake_machine("none");
  expect_doctor_says("No devices were found", "ubuntu-drivers");
  put_file("root/var/log/nvidia-installer.log", "log");
  expect_doctor_says("No devices were found", "nvidia-uninstall");
}

static void the_driver_was_updated_without_a_reboot(void **state) {
  (void)state;
  fake_machine("nvidia");
  put_file("root/sys/module/nvidia/version", "570.26\n");
  put_file("root/usr/lib/x86_64-linux-gnu/libcuda.so.580.65.06", "library");
  expect_doctor_says("module is 570.26, but the library is 580.65.06", "Reboot");
}

static void a_linux_driver_hides_the_windows_one(void **state) {
  (void)state;
  fake_machine("none");
  fake_smi(0, "9.0, 580.65, Disabled, Card");
  put_file("root/proc/version", "Linux version 6.6-microsoft-standard-WSL2\n");
  put_file("root/usr/lib/x86_64-linux-gnu/libcuda.so.535.54.03", "library");
  expect_doctor_says("hides the Windows one", "apt purge");
}

static void versions_must_fit(void **state) {
  (void)state;
  fake_machine("nvidia");
  fake_smi(0, "9.0, 550.54.14, Enabled, Card");
  expect_doctor_says("needs driver 580, not 550", "Install a newer driver");
  expect_within(last_output(), "note  watchdog   the card drives a display");
  fake_toolkit("12.9.86", 99);
  expect_doctor_says("note  versions   CUDA 12.9.86 is newer than driver 550", "-arch=native");
  fake_smi(0, "6.1, 580.65, Disabled, Card");
  expect_doctor_says("has no code for this card", "--list-gpu-code");
  fake_toolkit("13.0.88", 4);
  expect_doctor_says("accepts gcc up to 4", "NVCC_CCBIN=g++-4");
}

static void versions_are_not_said_to_fit_until_a_kernel_has_run(void **state) {
  (void)state;
  fake_machine("nvidia");
  fake_smi(0, "9.0, 580.65, Disabled, Card");
  run_shell(0, "sed -i 's/^[*]) /&cat \"$0.says\"; /' cuda/bin/nvcc");
  put_file("cuda/bin/nvcc.says", "mathcalls.h(206): error: exception specification is incompatible "
                                 "with that of previous function \"rsqrt\"\n");
  expect_doctor_says("FAIL  kernel", "gpulab setup");
  expect_not_within(last_output(), "fit each other");
}

// Its first answer and its first compile each take longer than half a minute.
static void a_slow_toolkit_is_not_called_broken(void **state) {
  (void)state;
  put_file("nvcc",
           "#!/bin/sh\ncase $* in --version) n=1 ;; *first_kernel.cu*) n=2 ;; *) n=0 ;; esac\n"
           "mkdir \"$0-$n\" 2>/dev/null && sleep 32\nexec \"$(cat \"$0.real\")\" \"$@\"\n");
  run_shell(0,
            "mkdir nvcc-0; chmod +x nvcc; sh \"$KIT/grader/setup/find-nvcc.sh\" --all \"$KIT\" | "
            "head -n 1 >nvcc.real; NVCC=$PWD/nvcc gpulab doctor && test -d nvcc-2");
  expect_within(last_errors(), "still at work");
}

static void paths_and_space_are_checked(void **state) {
  (void)state;
  fake_machine("none");
  put_file("cuda/lib64/libcudart.so.13", "library");
  run_shell(0, "chmod -R +x cuda; ln -s \"$(command -v gpulab)\" tools");
  const char *wanted[] = {"cuda/bin:$PATH", "cuda/lib64:$LD_LIBRARY_PATH", "/nowhere is missing",
                          "there is no g++", "none, so the emulator is used"};
  run_shell(3, "rm tools/nvidia-smi; GPULAB_KIT=$TEST_KIT PATH=$PWD/tools TMPDIR=/nowhere "
               "NVCC=cuda/bin/nvcc gpulab "
               "doctor --root root");
  for (size_t i = 0; i < COUNT_OF(wanted); i++) expect_within(last_output(), wanted[i]);
  run_shell(3, "NVCC=/nowhere/nvcc gpulab doctor");
  expect_within(last_output(), "make setup");
}

static void each_message_has_its_remedy(void **state) {
  (void)state;
  const char *cases[][2] = {
      {"sh: 1: nvcc: not found", "PATH"},
      {"CUDA driver version is insufficient for CUDA runtime version", "newer driver"},
      {"#error -- unsupported GNU version! gcc versions later than 13", "NVCC_CCBIN"},
      {"nvcc fatal   : Unsupported gpu architecture 'compute_50'", "--list-gpu-code"},
      {"no kernel image is available for execution on the device", "another card"},
      {"the provided PTX was compiled with an unsupported toolchain.", "PTX"},
      {"error while loading shared libraries: libcudart.so.12", "LD_LIBRARY_PATH"},
      {"Failed to initialize NVML: Driver/library version mismatch", "Reboot"},
      {"cudaErrorCompatNotSupportedOnDevice", "Reboot"},
      {"the launch timed out and was terminated", "watchdog"},
      {"Could not open output file '/tmp/tmpxft_00000001'", "TMPDIR"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_non_null(remedy_for_message(cases[i][0]));
    expect_within(remedy_for_message(cases[i][0]), cases[i][1]);
  }
  assert_null(remedy_for_message("error: expected a \";\""));
}

static void grading_gives_the_same_remedies(void **state) {
  (void)state;
  put_file("nvcc", "#!/bin/sh\n[ $1 = --version ] && echo ', V13.0.0' && exit\necho 'unsupported "
                   "GNU version!'; exit 1\n");
  run_shell(3, "chmod +x nvcc; NVCC=$PWD/nvcc gpulab grade saxpy --backend emulator");
  expect_within(last_output(), "NVCC_CCBIN");
}

int main(int argc, char **argv) {
  const struct CMUnitTest slow_tests[] = {SCRATCH_TEST(a_slow_toolkit_is_not_called_broken)};
  if (argc > 1 && strcmp(argv[1], "--slow") == 0)
    return cmocka_run_group_tests(slow_tests, NULL, NULL);
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(this_machine_is_ready_and_is_left_as_it_was),
      SCRATCH_TEST(no_card_is_fine),
      SCRATCH_TEST(another_driver_holds_the_card),
      SCRATCH_TEST(the_driver_does_not_drive_the_card),
      SCRATCH_TEST(the_driver_was_updated_without_a_reboot),
      SCRATCH_TEST(a_linux_driver_hides_the_windows_one),
      SCRATCH_TEST(versions_must_fit),
      SCRATCH_TEST(versions_are_not_said_to_fit_until_a_kernel_has_run),
      SCRATCH_TEST(paths_and_space_are_checked),
      SCRATCH_TEST(each_message_has_its_remedy),
      SCRATCH_TEST(grading_gives_the_same_remedies),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
