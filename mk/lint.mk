# `make lint`: layout, shell scripts, warnings as errors under both compilers, and clang-tidy.

TREE = $(filter-out $(BUILD)/ build/ crawl/,$(wildcard */)) .ci
find_sources = $(sort $(shell find $(TREE) -name node_modules -prune -o -type f $(1) -print))
C_FILES = $(call find_sources,-name '*.c')
SHELL_SCRIPTS = $(shell grep -IlE '^[\#]!.*[/ ](ba)?sh$$' $(call find_sources,-perm -u+x))

# The analyzer's own budget of 225,000 steps a function takes most of the time, and tests do without it.
TIDY_FLAGS := -Xclang -analyzer-config -Xclang max-nodes=20000
$(BUILD)/tidy/tests/%: TIDY_CHECKS := --checks='-clang-analyzer-*'

# The object stands for the headers that the file includes.
$(BUILD)/tidy/%.ok: $(BUILD)/obj/%.o .clang-tidy
	@mkdir -p $(@D)
	$(call say,TIDY)
	$(Q)clang-tidy --quiet $(TIDY_CHECKS) $*.c -- $(OUR_CPPFLAGS) -std=gnu11 -fno-caret-diagnostics $(HOOKS) $(TIDY_FLAGS)
	$(Q)touch $@

.PHONY: lint format
lint:
	$(call need,build test lint)
	@clang-format --dry-run --Werror $(call find_sources,-name '*.[ch]') || { echo 'run `make format`'; exit 1; }
	shellcheck $(SHELL_SCRIPTS)
	+@$(SUBMAKE) -k BUILD=$(BUILD)/lint-gcc CC=gcc VARIANT=-Werror all $(C_FILES:%.c=$(BUILD)/lint-gcc/obj/%.o)
	+@$(SUBMAKE) -k BUILD=$(BUILD)/lint-clang CC=clang CFLAGS=-O0 VARIANT='-Werror $(HOOKS)' \
		all $(C_FILES:%.c=$(BUILD)/lint-clang/tidy/%.ok)

format:
	@clang-format -i $(call find_sources,-name '*.[ch]')
