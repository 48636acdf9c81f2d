# The cudart shim itself is compiled with each student program, against the toolkit at hand.
END_TO_END_TESTS += $(BUILD)/tests/cudart_run_test $(BUILD)/tests/cudart_emulation_test

$(BUILD)/tests/cudart_%_test: $(call objects,common/emulator/cudart/tests/%_test.c grader/tests/support.c) \
                               $(GRADER_OBJECTS)
	$(LINK) -lcmocka $(GRADER_LIBRARIES)

BENCHMARKS += bench-runtime-calls

.PHONY: bench-runtime-calls
bench-runtime-calls: all
	$(BUILD)/gpulab run --backend emulator common/emulator/cudart/tests/programs/call_cost.cu
