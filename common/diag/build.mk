# Link with -ljansson.
DIAG_OBJECTS := $(call objects,$(wildcard common/diag/*.c))

UNIT_TESTS += $(patsubst common/diag/tests/%.c,$(BUILD)/tests/diag_%,$(wildcard common/diag/tests/*_test.c))

$(BUILD)/tests/diag_%_test: $(call objects,common/diag/tests/%_test.c) $(DIAG_OBJECTS) $(BASE_OBJECTS)
	$(LINK) -lcmocka -ljansson
