# The six programs. CC, CPPFLAGS, CFLAGS and LDFLAGS are the user's; what the code needs is in OUR_*.

# Link-time optimisation makes linking slow, so a VARIANT goes without. So does clang, which needs a plugin for it.
LTO := $(if $(VARIANT)$(findstring clang,$(shell $(CC) --version)),,-flto=auto)

CFLAGS ?= -O2 -g $(LTO) -fno-plt -fstack-protector-strong -fstack-clash-protection -D_FORTIFY_SOURCE=2
LDFLAGS ?= -Wl,-z,relro,-z,now

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wundef -Wwrite-strings -Wpointer-arith
OUR_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DRINGCRAWL_VERSION='"$(VERSION)"' -I. -Icommon -Iinclude
OUR_CFLAGS := -std=gnu11 -pthread -fPIE -ffunction-sections -fdata-sections $(WARNINGS)
OUR_LDFLAGS := -pthread -pie -Wl,--as-needed,--gc-sections

# Every program is offered every library, and the linker keeps those that it calls.
LIBS := -levent_core -levent_extra -lcurl -lcares -lssl -lcrypto -llmdb -lpcre2-8 -lzstd -ldeflate -lz -lbrotlidec \
	-lisal -lxxhash -lidn2 -lpsl -luchardet -lcsv -lexpat -ljansson -lzip -lsqlite3 -lnats -lseccomp -ldl -lm

# VARIANT holds the flags of a build for tests: sanitizers, test hooks, -Werror.
COMPILE = $(CC) $(OUR_CPPFLAGS) $(CPPFLAGS) $(OUR_CFLAGS) $(CFLAGS) $(VARIANT)
LINK = $(CC) $(CFLAGS) $(VARIANT) $(OUR_LDFLAGS) $(LDFLAGS)

# `make V=1` shows the commands.
Q = $(if $(V),,@)
say = $(if $(V),,@printf '  %-4s %s\n' $(1) $@)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard $(1))))

LIBRARY := $(BUILD)/libringcrawl.a
PROGRAMS := $(addprefix $(BUILD)/bin/,ringcrawl spiderd writerd parserd renderd shmdump)

.PHONY: all clean
all: $(LIBRARY) $(PROGRAMS)

$(BUILD)/bin/ringcrawl: $(call objects,cli/*.c cli/*/*.c) $(LIBRARY)
$(BUILD)/bin/spiderd: $(call objects,spiderd/*.c spiderd/*/*.c) $(LIBRARY)
$(BUILD)/bin/writerd: $(call objects,writerd/*.c) $(LIBRARY)
$(BUILD)/bin/parserd: $(call objects,parserd/*.c) $(LIBRARY)
$(BUILD)/bin/renderd: $(call objects,renderd/*.c) $(LIBRARY)
$(BUILD)/bin/shmdump: $(call objects,shm/shmdump/*.c) $(LIBRARY)

# libcurl and OpenSSL allocate hundreds of blocks for each request. A sanitizer brings its own allocator.
$(BUILD)/bin/spiderd: private LIBS := $(if $(findstring -fsanitize,$(CFLAGS) $(VARIANT)),,-lmimalloc) $(LIBS)

# The assembler includes these scripts.
$(BUILD)/obj/renderd/browser.o: $(wildcard renderd/page/*.js)

$(PROGRAMS):
	@mkdir -p $(@D)
	$(call say,LD)
	$(Q)$(LINK) -o $@ $(filter %.o,$^) $(LIBRARY) $(LIBS)

$(LIBRARY): $(call objects,common/*/*.c common/*/*/*.c shm/*.c)
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(call say,CC)
	$(Q)$(COMPILE) -MMD -MP -c -o $@ $<

clean:
	rm -rf build

-include $(wildcard $(addprefix $(BUILD)/obj/,*/*.d */*/*.d */*/*/*.d))
