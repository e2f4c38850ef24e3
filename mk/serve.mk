# The assembler reads the dashboard's files, so the compiler does not list them as dependencies.
$(BUILD)/obj/cli/serve/assets.o: $(wildcard cli/serve/page/*)
