# make install, make dist, make dist-student and make docs.
PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*VERSION\[\] = "\(.*\)";/\1/p' grader/cli/main.c)

# The recipes read these from the environment, so that any path may be given.
export PREFIX DESTDIR LABS MINUTES GPULAB_LABS

.PHONY: install uninstall dist dist-student starter-record packer docs

# It grades the starters, so it needs the other programs beside it.
packer:
	@$(SETUP) build
	+@$(ON_ALL_CORES) all $(BUILD)/gpulab-pack

install: packer
	@sh grader/setup/install.sh "$(BUILD)"

uninstall:
	@sh grader/setup/install.sh --remove

dist: packer
	@sh grader/setup/dist.sh whole "$(BUILD)" "$(BUILD)/gpulab-$(VERSION).tar.gz"
ifeq ($(OWN_COMPILER)$(shell command -v dpkg >/dev/null || echo none),)
	@$(SETUP) deb
	@sh grader/setup/deb.sh "$(BUILD)" $(VERSION) "$(BUILD)"
else
	@echo "There is no .deb, as that is built from the packages of Debian or Ubuntu." >&2
endif

dist-student: packer
	@sh grader/setup/dist.sh student "$(BUILD)" "$(BUILD)/gpulab-student-$(VERSION).tar.gz"

# Grades every starter afresh, so that `gpulab init` need not.
starter-record: packer
	rm -f labs/.failing-starters
	stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT && \
	  GPULAB_KIT=. $(BUILD)/gpulab-pack installed "$$stage" && cp "$$stage/labs/.failing-starters" labs

docs:
	@$(SETUP) docs
	@sh docs/site/build.sh "$(BUILD)/docs"
