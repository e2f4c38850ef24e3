# The tests, written with Check. Each folder of tests/ that has suites becomes one program.

TEST_LIBS = $(shell pkg-config --libs check) -lgumbo -lbrotlienc
SUPPORT := $(BUILD)/libsupport.a

$(SUPPORT): $(call objects,tests/support/*.c)
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/tests/unit: $(call objects,tests/unit/*.c)
$(BUILD)/tests/crawl: $(call objects,tests/crawl/*.c)
$(BUILD)/tests/system: $(call objects,tests/system/*.c)

$(addprefix $(BUILD)/tests/,unit crawl system): $(SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(call say,LD)
	$(Q)$(LINK) -o $@ $(filter %.o,$^) $(SUPPORT) $(LIBRARY) $(LIBS) $(TEST_LIBS)

.PHONY: check-unit check-crawl check-system
check-unit check-crawl check-system: check-%: $(BUILD)/tests/%
	$<
check-crawl check-system: $(PROGRAMS)
