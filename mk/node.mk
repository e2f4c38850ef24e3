# The npm packages of tests/npm, which are wabac.js for the replay tests and the linter of JavaScript.

NODE_HOME := $(abspath $(BUILD))/node
check-system lint-js: export NODE_PATH := $(NODE_HOME)/node_modules

# Debian's Node.js is installed only if there is no other, since its npm conflicts with other builds.
$(NODE_HOME)/installed: tests/npm/package.json tests/npm/package-lock.json
	$(if $(shell command -v npm),,$(call need,node))
	@mkdir -p $(@D)
	cp $^ $(@D)
	cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

check-system: $(NODE_HOME)/installed

.PHONY: lint-js
lint: lint-js
lint-js: $(NODE_HOME)/installed
	$(NODE_PATH)/.bin/eslint --max-warnings 0 --config tests/npm/eslint.config.js $(call find_sources,-name '*.js')
