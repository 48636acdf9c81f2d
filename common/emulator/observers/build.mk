# The checks and counters. Link CHECKS_OBJECTS with CORE_OBJECTS, REPORT_OBJECTS and -ljansson.
CHECKS_OBJECTS := $(call objects,$(wildcard common/emulator/observers/*.c) \
  $(filter-out common/emulator/observers/tests/%,$(wildcard common/emulator/observers/*/*.c)))

CHECKS_TESTS := common/emulator/observers/tests
CHECKS_TEST_BUILD := $(BUILD)/tests/checks
CHECKS_TEST_KERNELS := $(patsubst $(CHECKS_TESTS)/kernels/%.cu,$(CHECKS_TEST_BUILD)/%.ptx, \
                         $(wildcard $(CHECKS_TESTS)/kernels/*.cu))
# By wildcard, because this file is read before the other parts' variables are set.
CHECKS_TEST_OBJECTS := $(CHECKS_OBJECTS) $(BASE_OBJECTS) $(call objects, \
  $(CHECKS_TESTS)/rig.c $(CHECKS_TESTS)/table.c grader/lab/source_view.c grader/os/clean_text.c grader/os/files.c grader/os/string_list.c $(wildcard grader/result/findings/*.c \
  common/emulator/ptx/*.c common/emulator/ir/*.c common/emulator/exec/*.c common/diag/*.c))

UNIT_TESTS += $(addprefix $(CHECKS_TEST_BUILD)/,layout_test state_test kernels_test random_races_test)

$(CHECKS_TEST_BUILD)/%.ptx: $(CHECKS_TESTS)/kernels/%.cu $(wildcard $(CHECKS_TESTS)/kernels/*.h)
	@mkdir -p $(@D)
	"$(NVCC_PATH)" -arch=sm_80 -lineinfo -ptx $< -o $@

$(CHECKS_TEST_BUILD)/%: $(BUILD)/objects/$(CHECKS_TESTS)/%.o $(CHECKS_TEST_OBJECTS) \
                        $(CHECKS_TEST_KERNELS)
	$(LINK) -lcmocka -ljansson $(CORE_LIBRARIES)

END_TO_END_TESTS += $(BUILD)/tests/checks_programs_test

$(BUILD)/tests/checks_programs_test: $(GRADER_OBJECTS) $(call objects,grader/tests/support.c \
  $(CHECKS_TESTS)/programs_test.c $(CHECKS_TESTS)/table.c)
	$(LINK) -lcmocka $(GRADER_LIBRARIES)

.PHONY: bench-check-memory
BENCHMARKS += bench-check-memory
bench-check-memory: $(CHECKS_TEST_BUILD)/memory_bench
	$<
