// The profiles against what real cards reported, and the messages for bad ones.
#include <math.h>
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

// As bandwidthTest works them out: for 32 MiB, in MiB/s, and within the device each byte twice.
static void the_9600_gso_gives_its_published_figures(void **state) {
  (void)state;
  Profile card = load("9600gso");
  assert_int_equal(card.attributes[ATTRIBUTE_MaxPitch], 262144);
  assert_true(fabs(32 / profile_copy_seconds(&card, ROUTE_PAGEABLE_TO_DEVICE, 32 << 20) - 1427.7) <
              0.05);
  assert_true(fabs(64 / profile_copy_seconds(&card, ROUTE_DEVICE_TO_DEVICE, 32 << 20) - 36049.6) <
              0.05);
}

static void expect_occupancy(const char *card, uint32_t threads, uint32_t registers,
                             uint64_t shared_bytes, uint32_t blocks, OccupancyLimiter limiter) {
  Profile profile = load(card);
  KernelResources kernel = {registers, .architecture = profile_capability(&profile)};
  Occupancy occupancy = occupancy_of(&profile, kernel, threads, shared_bytes);
  assert_int_equal(occupancy.blocks, blocks);
  assert_int_equal(occupancy.limiter, limiter);
}

static void each_resource_can_limit_occupancy(void **state) {
  (void)state;
  expect_occupancy("h100", 32, 16, 0, 32, OCCUPANCY_BLOCKS);
  expect_occupancy("h100", 256, 16, 0, 8, OCCUPANCY_WARPS);
  expect_occupancy("h100", 256, 64, 0, 4, OCCUPANCY_REGISTERS);
  expect_occupancy("h100", 256, 16, 49152, 4, OCCUPANCY_SHARED_MEMORY);
  expect_occupancy("rtx4060", 256, 16, 0, 6, OCCUPANCY_WARPS);
  expect_occupancy("9600gso", 256, 8, 0, 3, OCCUPANCY_WARPS);
  expect_occupancy("9600gso", 1024, 8, 0, 0, OCCUPANCY_WARPS);
}

// Takes the next number from a row of them.
static uint32_t next_number(char **row) { return (uint32_t)strtoul(*row + 1, row, 10); }

static void occupancy_equals_an_h100s_answers(void **state) {
  (void)state;
  static const uint64_t SHARED_BYTES[] = {0, 6273, 20000, 49152, 115713}; // as in the first row
  Profile h100 = load("h100");
  Text recording = {0};
  assert_true(read_file("common/emulator/card/tests/occupancy.csv", 1 << 16, &recording));
  int compared = 0;
  for (char *row = strchr(recording.bytes, '\n'); row[1];) {
    KernelResources kernel = {.registers = next_number(&row), .architecture = 90};
    kernel.barriers = next_number(&row);
    assert_int_equal(occupancy_max_threads(&h100, kernel), next_number(&row));
    assert_int_equal(occupancy_registers(&h100, kernel), kernel.registers);
    uint32_t threads = next_number(&row);
    for (size_t i = 0; i < COUNT_OF(SHARED_BYTES); i++, compared++)
      if (occupancy_of(&h100, kernel, threads, SHARED_BYTES[i]).blocks != next_number(&row))
        fail_msg("%u registers, %u barriers, %u threads, %d bytes", kernel.registers,
                 kernel.barriers, threads, (int)SHARED_BYTES[i]);
  }
  assert_int_equal(compared, 840);
  text_free(&recording);
}

static void only_measured_cards_are_calibrated(void **state) {
  (void)state;
  const char *cards[][2] = {{"h100", "H100"},        {"h200", "H200"},
                            {"a100", "A100"},        {"t4", "T4"},
                            {"rtx3060", "RTX 3060"}, {"rtx4060", "RTX 4060"},
                            {"rtx4090", "RTX 4090"}, {"9600gso", "GeForce 9600 GSO"}};
  for (size_t i = 0; i < COUNT_OF(cards); i++) {
    Profile profile = load(cards[i][0]);
    assert_string_equal(profile.short_name, cards[i][1]);
    assert_int_equal(profile.is_calibrated, i < 2);
#define EXPECT_CONSTANT(name) assert_true(profile.timing.name > 0);
    FOR_EACH_TIMING_CONSTANT(EXPECT_CONSTANT)
  }
}

static void bad_profiles_are_refused_with_the_cause(void **state) {
  (void)state;
  char path[] = "/tmp/gpulab-profile-XXXXXX.ini";
  close(mkstemps(path, (int)strlen(".ini")));
  char *itself = format_string("[card]\nbased_on = %s\n", path);
  const char *cases[][2] = {
      {"", "does not set name"},
      {"[card]\nnonsense\n", ".ini:2: this is not NAME = VALUE"},
      {"[card]\nbased_on = h300\n", "no device \"h300\"; the devices are 9600gso, a100, h100"},
      {"[card]\nmemory_bytes = 8 GB\n", "no setting \"memory_bytes\" that can be \"8 GB\""},
      {"[attributes]\nWarps = 3\n", "no setting \"Warps\""},
      {"[card]\nbased_on = h100\n[attributes]\nWarpSize = 64\n", "WarpSize = 64, but it must be"},
      {"[timing]\nl2_common_share = 0\n", "no setting \"l2_common_share\" that can be \"0\""},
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
      cmocka_unit_test(the_9600_gso_gives_its_published_figures),
      cmocka_unit_test(each_resource_can_limit_occupancy),
      cmocka_unit_test(occupancy_equals_an_h100s_answers),
      cmocka_unit_test(only_measured_cards_are_calibrated),
      cmocka_unit_test(bad_profiles_are_refused_with_the_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
