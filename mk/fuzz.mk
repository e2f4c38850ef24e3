# `make fuzz` runs each libFuzzer target of tests/fuzz, or only those in FUZZ, for FUZZ_SECONDS.

FUZZ ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 600

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(call say,LD)
	$(Q)$(LINK) -fsanitize=fuzzer -o $@ $(filter %.o,$^) $(LIBRARY) $(LIBS) $(TEST_LIBS)

$(BUILD)/fuzzers/messages: $(call objects,cli/serve/guard.c)

.PHONY: fuzz
fuzz:
	$(call need,build test fuzz)
	+@$(SUBMAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g' VARIANT='$(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(BUILD)/fuzz/libringcrawl.a $(addprefix $(BUILD)/fuzz/fuzzers/,$(FUZZ))
	@tests/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ)
