# Link with -ljansson.
REPORT_OBJECTS := $(call objects,$(wildcard common/diag/*.c))
FINDINGS_OBJECTS := $(call objects,$(wildcard grader/result/findings/*.c) grader/lab/source_view.c grader/os/clean_text.c grader/os/files.c grader/os/string_list.c)

UNIT_TESTS += $(BUILD)/tests/report_test $(BUILD)/tests/wording_test

$(BUILD)/tests/report_test: $(call objects,common/diag/tests/report_test.c) \
                            $(REPORT_OBJECTS) $(BASE_OBJECTS)
	$(LINK) -lcmocka -ljansson

$(BUILD)/tests/wording_test: $(call objects,grader/result/findings/tests/wording_test.c) \
                             $(FINDINGS_OBJECTS) $(REPORT_OBJECTS) $(BASE_OBJECTS)
	$(LINK) -lcmocka -ljansson

UNIT_TESTS += $(BUILD)/tests/estimate_test

$(BUILD)/tests/estimate_test: $(call objects,common/diag/tests/estimate_test.c) \
                              $(REPORT_OBJECTS) $(BASE_OBJECTS)
	$(LINK) -lcmocka -ljansson
