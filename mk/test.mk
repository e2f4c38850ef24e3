# The tests. The Check suites of each of these folders of tests/ become one program.

SUITES ?= unit crawl

TEST_LIBS = $(shell pkg-config --libs check) -lgumbo -lbrotlienc
SUPPORT := $(BUILD)/libsupport.a

$(SUPPORT): $(call objects,tests/support/*.c)
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/tests/unit: $(call objects,tests/unit/*.c renderd/choice.c spiderd/*/*.c \
	$(filter-out spiderd/main.c,$(wildcard spiderd/*.c)))
$(BUILD)/tests/crawl: $(call objects,tests/crawl/*.c) | $(PROGRAMS) $(BUILD)/demo/serve
$(BUILD)/tests/system: $(call objects,tests/system/*.c) | $(PROGRAMS)

$(addprefix $(BUILD)/tests/,unit crawl system): $(SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(call say,LD)
	$(Q)$(LINK) -o $@ $(filter %.o,$^) $(SUPPORT) $(LIBRARY) $(LIBS) $(TEST_LIBS)

# The variants, each named after its folder in $(BUILD). A VARIANT from the command line is added to them.
HOOKS := -DRINGCRAWL_TEST_HOOKS
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
variant_test = VARIANT='$(HOOKS) $(VARIANT)'
variant_sanitize = VARIANT='$(HOOKS) $(SANITIZERS) $(VARIANT)' CFLAGS='-O1 -g'
variant_threads = VARIANT='$(HOOKS) -fsanitize=thread -DAUTOMATIC_FETCH_THREADS_LEAST=3 $(VARIANT)' CFLAGS='-O1 -g'

# $(call run_suites,VARIANT,FOLDER...)
suite_programs = $(addprefix $(BUILD)/$(1)/tests/,$(2))
define run_suites
	+@$(SUBMAKE) BUILD=$(BUILD)/$(1) $(variant_$(1)) all $(suite_programs)
	@for program in $(suite_programs); do echo $$program; $$program || exit; done
endef

.PHONY: check check-sanitize check-threads check-libcurl check-all check-unit check-crawl check-system check-model

check:
	$(call need,build test)
	$(call run_suites,test,$(SUITES))

check-sanitize:
	$(call need,build test)
	$(call run_suites,sanitize,$(SUITES))

check-threads: export TSAN_OPTIONS = suppressions=$(CURDIR)/tests/threads.supp
check-threads:
	$(call need,build test)
	$(call run_suites,threads,$(SUITES))

# `make check` with the system's libcurl, and then built against each of these from conda-forge.
# Each brings its own OpenSSL and c-ares. Remove $(BUILD)/conda/newest to get a newer one.
LIBCURL_VERSIONS ?= 8.5.0 8.14.1 newest

$(BUILD)/conda/%/lib/libcurl.so:
	@command -v micromamba >/dev/null || { echo 'install micromamba, to get libcurl from conda-forge' >&2; exit 1; }
	micromamba create --quiet --yes --channel conda-forge --prefix $(abspath $(BUILD)/conda/$*) \
		libcurl$(if $(filter-out newest,$*),=$*)

check-libcurl-%: conda = $(abspath $(BUILD)/conda/$*)
check-libcurl-%: $(BUILD)/conda/%/lib/libcurl.so
	@$(conda)/bin/curl-config --version
	+@$(MAKE) check BUILD=$(BUILD)/libcurl-$* CPPFLAGS='-isystem $(conda)/include $(CPPFLAGS)' \
		LDFLAGS='-L$(conda)/lib -Wl,-rpath,$(conda)/lib $(LDFLAGS)'

check-libcurl: check
	+@for version in $(LIBCURL_VERSIONS); do $(MAKE) check-libcurl-$$version || exit; done

# One after the other, since they share a build and apt's lock.
check-all: check
	+@$(MAKE) check-system
	+@$(MAKE) check-model

# The quickest loop: it installs nothing, and shares its objects with plain `make`.
check-unit: $(BUILD)/tests/unit
	$<

check-crawl:
	$(call run_suites,test,crawl)

check-system:
	$(call need,build test system)
	$(call run_suites,test,system)

check-model:
	$(call need,build model)
	@tests/model/run $(BUILD)/model
