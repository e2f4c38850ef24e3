# Man pages and completion: the templates of share/, with what the programs say of themselves for @GENERATED@.

# The same source gives the same files.
ifndef SOURCE_DATE_EPOCH
SOURCE_DATE_EPOCH := $(shell test -e .git && git log -1 --format=%ct 2>/dev/null || date -r Makefile +%s)
endif

SHARED := $(addprefix $(BUILD)/share/,$(addsuffix .1,$(notdir $(PROGRAMS))) ringcrawl.conf.5 ringcrawl.bash ringcrawl.zsh)
all: $(SHARED)

# $(call fill,FORM): the first prerequisite is the template, and the rest are programs.
define fill
	@mkdir -p $(@D)
	$(call say,GEN)
	$(Q)for program in $(filter-out $<,$^); do $$program --describe $(1) || exit; done >$@.part
	$(Q)sed -e '/^@GENERATED@$$/{r $@.part' -e 'd}' -e 's/@TITLE@/\U$(basename $(@F))/; s/@VERSION@/$(VERSION)/' \
		-e "s/@DATE@/$$(date -u -d @$(SOURCE_DATE_EPOCH) +%F)/" $< >$@ && rm $@.part
endef

$(BUILD)/share/%.1: share/man/program.1 $(BUILD)/bin/%
	$(call fill,man)

$(BUILD)/share/ringcrawl.1: share/man/ringcrawl.1 $(BUILD)/bin/ringcrawl
	$(call fill,man)

$(BUILD)/share/ringcrawl.conf.5: share/man/ringcrawl.conf.5 $(BUILD)/bin/ringcrawl
	$(call fill,config)

$(BUILD)/share/ringcrawl.bash $(BUILD)/share/ringcrawl.zsh: $(BUILD)/share/%: share/completion/% $(PROGRAMS)
	$(call fill,$(subst .,,$(suffix $@)))
