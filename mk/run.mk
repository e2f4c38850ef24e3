# `make run` crawls the site in demo/. `make run URL=... [DIR=...] [OPTIONS=...]` crawls yours.

$(BUILD)/demo/serve: $(call objects,demo/serve.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(call say,LD)
	$(Q)$(LINK) -o $@ $^ $(LIBS)

# The shell takes URL and DIR from the environment, so they may hold any of its special characters.
.PHONY: run
run:
	$(call need,build)
	+@$(SUBMAKE) all $(BUILD)/demo/serve
	@demo/run $(BUILD) "$$DIR" "$$URL" $(OPTIONS)
