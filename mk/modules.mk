# The example modules, and those of the tests. Each is one file, which sees no header of ours but the public one.

MODULES := $(patsubst %.c,$(BUILD)/%.so,$(wildcard modules/*.c))
all: $(MODULES)

$(BUILD)/tests/crawl: | $(MODULES) $(patsubst tests/crawl/%.c,$(BUILD)/tests/%.so,$(wildcard tests/crawl/modules/*.c))

define build_module
	@mkdir -p $(@D)
	$(call say,CC)
	$(Q)$(CC) -Iinclude $(CPPFLAGS) -std=gnu11 $(WARNINGS) $(CFLAGS) $(VARIANT) -fPIC -shared -Wl,--as-needed \
		$(LDFLAGS) -o $@ $< -lpcre2-8
endef

$(BUILD)/modules/%.so: modules/%.c include/ringcrawl/module.h
	$(build_module)

$(BUILD)/tests/modules/%.so: tests/crawl/modules/%.c include/ringcrawl/module.h
	$(build_module)
