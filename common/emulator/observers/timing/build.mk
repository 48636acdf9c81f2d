# An estimate must be the same on every machine, so no processor may fuse its arithmetic.
$(BUILD)/objects/common/emulator/observers/timing/%.o: PART_FLAGS += -ffp-contract=off

TIMING_TESTS := common/emulator/observers/timing/tests
END_TO_END_TESTS += $(BUILD)/tests/observers_timing_test

$(BUILD)/tests/observers_timing_test: $(GRADER_OBJECTS) \
  $(call objects,$(TIMING_TESTS)/timing_test.c grader/tests/support.c)
	$(LINK) -lcmocka $(GRADER_LIBRARIES)

# Kernels whose times were recorded must keep their code, and so their mixed signs.
$(BUILD)/lint/$(TIMING_TESTS)/%: UNFINISHED := -Wno-sign-compare

.PHONY: bench-estimate
BENCHMARKS += bench-estimate
bench-estimate: all
	sh $(TIMING_TESTS)/bench.sh $(BUILD)
