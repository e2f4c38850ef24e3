# The tests, written with Check.

TEST_LIBS := $(shell pkg-config --libs check 2>/dev/null) -lgumbo -lbrotlienc

$(BUILD)/tests/unit: $(call objects,tests/unit/*.c tests/support/*.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(call say,LD)
	$(Q)$(LINK) -o $@ $(filter %.o,$^) $(LIBRARY) $(LIBS) $(TEST_LIBS)

.PHONY: check-unit
check-unit: $(BUILD)/tests/unit
	$<
