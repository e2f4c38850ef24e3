# `make bench` runs each program of tests/bench, or only those in BENCH, against the plain build.
# One that needs the test hooks finds programs that have them in $(BUILD)/test/bin.

BENCH ?= $(basename $(notdir $(wildcard tests/bench/*.c)))
BENCHMARKS = $(addprefix $(BUILD)/bench/,$(BENCH))

$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(call objects,tests/bench/support/*.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(call say,LD)
	$(Q)$(LINK) -o $@ $^ $(LIBS) $(TEST_LIBS)

# These are written as crawl tests.
$(BUILD)/bench/pools $(BUILD)/bench/secure: $(BUILD)/libsupport.a
$(BUILD)/bench/pools $(BUILD)/bench/secure: private TEST_LIBS += $(LIBRARY) $(LIBS)

.PHONY: bench
bench: export CK_TIMEOUT_MULTIPLIER = 5
bench:
	$(call need,build test bench)
	+@$(SUBMAKE) all $(BENCHMARKS)
	+@$(SUBMAKE) BUILD=$(BUILD)/test $(variant_test) all
	@for program in $(BENCHMARKS); do echo $$program; $$program || exit; done
