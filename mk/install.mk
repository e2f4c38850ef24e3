# `make install`, `uninstall`, `dist` and `deb`. scripts/install lists the files.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
ZSHDIR ?= $(DATADIR)/zsh/site-functions
UNITDIR ?= $(PREFIX)/lib/systemd/system

# Where an archive or a package goes.
OUT ?= $(BUILD)

# Not every shell expands the ~ of PREFIX=~/.local.
place = $(1)='$(if $(filter ~/%,$(firstword $($(1)))),$(subst ~/,$(HOME)/,$($(1))),$($(1)))'
PLACES = $(foreach name,BUILD DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR MANDIR ZSHDIR UNITDIR,$(call place,$(name)))

.PHONY: install uninstall dist deb deb-as-built

install: all
	$(Q)$(PLACES) scripts/install put

uninstall:
	$(Q)$(PLACES) scripts/install remove

# What git tracks; or in a tree that came from an archive, all that was not made in it.
list_sources = if [ -e .git ]; then git ls-files -z; else find . \( -path ./build -o -path ./$(BUILD) -o -path ./crawl \
	-o -name node_modules \) -prune -o ! -type d -printf '%P\0' | LC_ALL=C sort -z; fi

dist:
	@mkdir -p $(OUT)
	$(Q)$(list_sources) >$(OUT)/dist.list
	$(Q)tar -czf $(OUT)/ringcrawl-$(VERSION).tar.gz --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX \
		--mtime=@$(SOURCE_DATE_EPOCH) --transform='s,^,ringcrawl-$(VERSION)/,S' --null -T $(OUT)/dist.list
	@rm $(OUT)/dist.list
	@echo $(OUT)/ringcrawl-$(VERSION).tar.gz

debian_flags = $(1)="$$(DEB_BUILD_MAINT_OPTIONS=hardening=+all dpkg-buildflags --get $(1))"

deb:
	$(call need,build deb)
	+@$(SUBMAKE) BUILD=$(BUILD)/deb OUT=$(OUT) $(foreach name,CPPFLAGS CFLAGS LDFLAGS,$(call debian_flags,$(name))) deb-as-built

deb-as-built: all
	$(Q)rm -rf $(OUT)/deb-root
	+$(Q)$(MAKE) install DESTDIR=$(OUT)/deb-root PREFIX=/usr ZSHDIR=/usr/share/zsh/vendor-completions UNITDIR=/lib/systemd/system
	$(Q)SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) scripts/deb $(OUT)/deb-root $(VERSION) $(OUT)
	$(Q)rm -rf $(OUT)/deb-root
