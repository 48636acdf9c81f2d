# Every observer. Link OBSERVER_OBJECTS with INTERPRETER_OBJECTS, DIAG_OBJECTS and -ljansson.
OBSERVERS := common/emulator/observers
OBSERVER_OBJECTS := $(call objects,$(filter-out $(OBSERVERS)/tests/%, \
                      $(wildcard $(OBSERVERS)/*.c $(OBSERVERS)/*/*.c)) common/emulator/card/occupancy.c)

TEST_KERNELS := $(patsubst $(OBSERVERS)/tests/kernels/%.cu,$(BUILD)/tests/observers_kernels/%.ptx, \
                  $(wildcard $(OBSERVERS)/tests/kernels/*.cu))
OBSERVER_RIG := $(call objects,$(OBSERVERS)/tests/rig.c $(wildcard common/emulator/card/*.c)) \
                $(OBSERVER_OBJECTS) $(INTERPRETER_OBJECTS) $(DIAG_OBJECTS) $(BASE_OBJECTS) $(TEST_KERNELS)

$(BUILD)/tests/observers_kernels/%.ptx: $(OBSERVERS)/tests/kernels/%.cu \
                                        $(wildcard $(OBSERVERS)/tests/kernels/*.h)
	@mkdir -p $(@D)
	"$(NVCC_PATH)" -arch=sm_80 -lineinfo -ptx $< -o $@

# racecheck/tests/launches_test.c becomes observers_racecheck_launches_test.
observer_program = $(BUILD)/tests/observers_$(subst /,_,$(subst tests/,,$(1)))
define link_with_rig
$(call observer_program,$(1)): $(call objects,$(OBSERVERS)/$(1).c) $(OBSERVER_RIG)
	$$(LINK) -lcmocka -ljansson -linih $(INTERPRETER_LIBRARIES)
endef

OBSERVER_TESTS := tests/kernels_test tests/list_test $(patsubst $(OBSERVERS)/%.c,%, \
  $(wildcard $(patsubst %,$(OBSERVERS)/%/tests/*_test.c,shared racecheck initcheck footprint)))
UNIT_TESTS += $(foreach test,$(OBSERVER_TESTS),$(call observer_program,$(test)))
$(foreach test,$(OBSERVER_TESTS) tests/memory_bench,$(eval $(call link_with_rig,$(test))))

# These run whole programs.
END_TO_END_TESTS += $(patsubst %,$(BUILD)/tests/observers_%_test,programs counters_hardware)

$(BUILD)/tests/observers_programs_test: $(GRADER_OBJECTS) \
  $(call objects,grader/tests/support.c $(OBSERVERS)/tests/programs_test.c)
	$(LINK) -lcmocka $(GRADER_LIBRARIES)

$(BUILD)/tests/observers_counters_hardware_test: $(GRADER_OBJECTS) \
  $(call objects,grader/tests/support.c $(OBSERVERS)/counters/tests/hardware_test.c $(EXEC_TESTS)/recording.c)
	$(LINK) -lcmocka $(GRADER_LIBRARIES)

.PHONY: bench-check-memory
BENCHMARKS += bench-check-memory
bench-check-memory: $(BUILD)/tests/observers_memory_bench
	$<

include common/emulator/observers/timing/build.mk
