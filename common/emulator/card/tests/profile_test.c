// The profiles against what real cards reported, and the messages for bad ones.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "common/emulator/card/occupancy.h"

static const char DIRECTORY[] = "common/emulator/card/profiles";

#define CUDA_NAME(name, number) [number] = "cudaDevAttr" #name,
static const char *const CUDA_NAMES[ATTRIBUTE_LIMIT] = {FOR_EACH_ATTRIBUTE(CUDA_NAME)};

static Profile load(const char *name) {
  Profile profile;
  Text error = {0};
  if (!profile_load(&profile, DIRECTORY, name, &error)) fail_msg("%s", text_string(&error));
  return profile;
}

static void hopper_profiles_equal_the_recording(void **state) {
  (void)state;
  Profile h100 = load("h100"), h200 = load("h200");
  Text recording = {0};
  assert_true(read_file("common/emulator/card/tests/attributes.csv", 1 << 16, &recording));
  int compared = 0;
  for (int i = 0; i < ATTRIBUTE_LIMIT; i++) {
    char row[128];
    int name_length = snprintf(row, sizeof row, "\n%s,", CUDA_NAMES[i] ? CUDA_NAMES[i] : "-");
    if (!strstr(text_string(&recording), row)) continue;
    snprintf(row + name_length, sizeof row - name_length, "%d,%d\n", h100.attributes[i],
             h200.attributes[i]);
    if (!strstr(text_string(&recording), row)) fail_msg("not as recorded: %s", row);
    compared++;
  }
  assert_true(compared > 100);
  assert_int_equal(h200.memory_bytes, 150109880320);
  text_free(&recording);
}

static void each_resource_can_limit_occupancy(void **state) {
  (void)state;
  Profile h100 = load("h100"), small = load("rtx4060"), old = load("9600gso");
  assert_int_equal(occupancy_blocks(&h100, 32, 16, 0), 32);
  assert_int_equal(occupancy_blocks(&h100, 256, 16, 0), 8);
  assert_int_equal(occupancy_blocks(&h100, 256, 64, 0), 4);
  assert_int_equal(occupancy_blocks(&h100, 256, 16, 49152), 4);
  assert_int_equal(occupancy_blocks(&small, 256, 16, 0), 6);
  assert_int_equal(occupancy_blocks(&old, 256, 8, 0), 3);
  assert_int_equal(occupancy_blocks(&old, 1024, 8, 0), 0);
}

static void bad_profiles_are_refused_with_the_cause(void **state) {
  (void)state;
  char path[] = "/tmp/gpulab-profile-XXXXXX.ini";
  close(mkstemps(path, (int)strlen(".ini")));
  char *itself = format_string("[card]\nbased_on = %s\n", path);
  const char *cases[][2] = {
      {"", "does not set name"},
      {"[card]\nnonsense\n", ".ini:2: this is not NAME = VALUE"},
      {"[card]\nbased_on = h300\n", "no device \"h300\"; the devices are 9600gso, h100, h200"},
      {"[card]\nmemory_bytes = 8 GB\n", "no setting \"memory_bytes\" that can be \"8 GB\""},
      {"[attributes]\nWarps = 3\n", "no setting \"Warps\""},
      {"[card]\nbased_on = h100\n[attributes]\nWarpSize = 64\n", "WarpSize = 64, but it must be"},
      {itself, "more than 8 deep"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Profile profile;
    Text error = {0};
    assert_true(write_file(path, cases[i][0], strlen(cases[i][0])));
    assert_false(profile_load(&profile, DIRECTORY, path, &error));
    if (!strstr(text_string(&error), cases[i][1])) fail_msg("got: %s", text_string(&error));
    text_free(&error);
  }
  unlink(path);
  free(itself);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(hopper_profiles_equal_the_recording),
      cmocka_unit_test(each_resource_can_limit_occupancy),
      cmocka_unit_test(bad_profiles_are_refused_with_the_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
