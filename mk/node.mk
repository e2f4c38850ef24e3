# The npm packages of tests/browser, for the tests that drive Chromium and for the linter of JavaScript.

NODE_HOME := $(abspath $(BUILD))/node
check-system lint-js: export NODE_PATH := $(NODE_HOME)/node_modules

# Debian's Node.js is installed only if there is no other, since its npm conflicts with other builds.
$(NODE_HOME)/installed: tests/browser/package.json tests/browser/package-lock.json
	$(if $(shell command -v npm),,$(call need,node))
	@mkdir -p $(@D)
	cp $^ $(@D)
	cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

check-system: $(NODE_HOME)/installed

.PHONY: lint-js
lint: lint-js
lint-js: $(NODE_HOME)/installed
	$(NODE_PATH)/.bin/eslint --max-warnings 0 --config tests/browser/eslint.config.js $(call find_sources,-name '*.js')
