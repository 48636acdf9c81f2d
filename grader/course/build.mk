# Class grading: what its tests share, its benchmarks, and the zip for Gradescope.
$(addprefix $(BUILD)/tests/,platform_scripts_test class_test sandbox_test slurm_test gradebook_test identity_test \
    export_test term_test random_term_test course_test similar_test): \
    $(call objects,grader/tests/class_support.c)

.PHONY: bench-class dist-gradescope
BENCHMARKS += bench-class

# `make bench-class STUDENTS=40` is a shorter run.
STUDENTS ?= 300
bench-class: $(PROGRAMS)
	bash grader/course/scheduler/bench.sh $(BUILD) $(STUDENTS)

# `make dist-gradescope LABS="3 4"` makes an autograder for those labs.
dist-gradescope: packer
	@$(SETUP) zip
	@LABS="$(LABS)" sh grader/course/platforms/gradescope/make-zip.sh "$(BUILD)"

# Many more terms than the one of `make test`.
.PHONY: test-random-terms
test-long: test-random-terms
test-random-terms: $(BUILD)/tests/random_term_test $(PROGRAMS)
	$< 2 20
