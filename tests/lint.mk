# `make lint` checks what has changed since it last passed, and `FILES='lib/a.c man/b.1'` only those.
# A file that passes leaves a stamp.

LINTED := $(wildcard .ci bench cmd docs include lib man testdata tests)
FILES ?= $(shell find $(LINTED) -type f)
C_FILES := $(filter %.c %.h,$(FILES))
MAN_FILES := $(filter man/%,$(FILES))
SHELL_FILES := $(shell grep -lIE '^(.!.*sh$$|. shellcheck shell=)' /dev/null \
	$(filter-out $(C_FILES) $(MAN_FILES) %.json %.jsonl %.strace,$(FILES)))

# How many states clang's analyser may visit from one function. A loop over bytes uses up any budget,
# and since new branches go first, its default of 225000 reaches little more in eight times as long.
ANALYSER_BUDGET ?= 20000
TIDY_FLAGS := $(filter-out -Werror,$(PREPROCESSOR)) \
	-Xclang -analyzer-config -Xclang max-nodes=$(ANALYSER_BUDGET)

STAMPS := $(BUILD)/lint
stamps = $(patsubst %,$(STAMPS)/%.$1,$2)
stamp = mkdir -p $(@D) && touch $@

.PHONY: lint format
lint: $(call stamps,layout,$(C_FILES)) $(call stamps,manual,$(MAN_FILES)) \
	$(call stamps,shell,$(SHELL_FILES)) $(call stamps,tidy,$(filter %.c,$(C_FILES)))

format:
	clang-format -i $(C_FILES)

$(STAMPS)/flags: FORCE
	@$(call keep_current,$(TIDY_FLAGS))

$(STAMPS)/%.layout: % .clang-format
	@clang-format --dry-run --Werror $< && $(stamp)

$(STAMPS)/%.manual: %
	@mandoc -T lint -W warning $< && $(stamp)

$(STAMPS)/%.shell: % $(wildcard tests/support/*.sh)
	@shellcheck --external-sources $< && $(stamp)

# Even with --quiet, clang-tidy counts the warnings that it hid in system headers.
$(STAMPS)/%.tidy: % .clang-tidy $(STAMPS)/flags
	@output=$$(clang-tidy --quiet $< -- $(TIDY_FLAGS) 2>&1) || { echo "$$output"; exit 1; }
	@$(stamp) && $(CC) $(PREPROCESSOR) -MM -MP -MT $@ -MF $@.d $<

-include $(call under,$(STAMPS),*.d)
