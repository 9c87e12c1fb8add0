# `make test ONLY='wire diff'` runs the tests whose names hold one of the words.

named = $(if $(ONLY),$(foreach test,$1,$(if $(strip $(foreach word,$(ONLY),\
	$(findstring $(word),$(notdir $(test))))),$(test))),$1)
UNIT_TESTS := $(call named,$(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*.c)))
PROGRAM_TESTS := $(call named,$(wildcard tests/programs/*.sh))

SANITIZERS := -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

$(BUILD)/tests/%: $(call objects,tests/unit/%.c) $(BUILD)/libsupport.a $(CAPTURE_ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBRARIES) $(NETWORK_LIBRARIES) $(shell $(PKG_CONFIG) --libs cmocka)

.PHONY: test-programs test test-sanitized bare
test-programs: $(UNIT_TESTS)

test: all test-programs
	+@tests/support/run-all $(BUILD)/bin $(PROGRAM_TESTS) $(UNIT_TESTS)

test-sanitized:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized HARDENING= CFLAGS='-O1 $(SANITIZERS)' test

# With another compiler, and no optional library.
bare:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/bare CC=clang CFLAGS=-O0 \
		WITHOUT='$(FOR_READING) $(FOR_NETWORK)' all

# Tests that install more than the README's command does.

.PHONY: test-fleet test-package
test-fleet: all
	@.ci/install parallel
	@[ -e $(BUILD)/peers ] || ! command -v micromamba >/dev/null || \
		micromamba create -qy -p $(abspath $(BUILD))/peers -c conda-forge jq=1.8 duckdb-cli
	@PATH="$$PATH:$(abspath $(BUILD))/peers/bin" \
		tests/support/run-all $(BUILD)/bin tests/optional/fleet.sh

test-package: all
	@.ci/install dpkg-dev gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
	+@tests/support/run-all $(BUILD)/bin tests/optional/package.sh

# Fuzzing. `make fuzz FUZZ_FOR=-max_total_time=600 TARGETS='wire reader:har'` is a long run of two.

FUZZERS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FORMATS = $(shell $(BUILD)/bin/mcpsift steps --from help /dev/null 2>&1 | awk 'NR > 1 {print $$1}')
TARGETS ?= $(FUZZERS) $(FORMATS:%=reader:%)
FUZZ_FOR ?= -runs=500

# A short run is over before optimising could pay for itself.
FUZZ_CFLAGS = $(if $(filter -runs=%,$(FUZZ_FOR)),-O0,-O1) $(SANITIZERS) -fsanitize=fuzzer-no-link

$(BUILD)/fuzzers/%: $(call objects,tests/fuzz/%.c) $(BUILD)/libsupport.a $(BUILD)/libmcpsift.a
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

.PHONY: fuzzers fuzz fuzz-seeds coverage
fuzzers:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang HARDENING= \
		CFLAGS='$(FUZZ_CFLAGS)' $(FUZZERS:%=$(BUILD)/fuzz/fuzzers/%)

fuzz: all fuzzers
	@tests/fuzz/run $(BUILD)/fuzz $(FUZZ_FOR) $(TARGETS)

# More seeds for a long run: the inputs that the tests write.
fuzz-seeds:
	@rm -rf $(BUILD)/fuzz/seeds
	@KEEP_INPUTS=$(abspath $(BUILD))/fuzz/inputs $(MAKE) --no-print-directory test

# A child that left through _exit would write no counts.
coverage:
	@.ci/install gcovr
	@find $(BUILD) -name '*.gcda' -delete 2>/dev/null || true
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/coverage HARDENING= \
		CFLAGS='-O0 -g --coverage -fprofile-update=atomic -D_exit=exit' test
	gcovr --filter lib/ --branches --sort-uncovered --print-summary --fail-under-branch 90 \
		$(BUILD)/coverage/objects
