# The programs of one build know each other by a digest of their sources: see shm/build_id.h.

PROGRAM_SOURCES := $(sort $(wildcard $(foreach depth,* */* */*/*,$(foreach end,c h def,\
	$(addsuffix /$(depth).$(end),common shm cli spiderd writerd parserd renderd)))))

$(BUILD)/obj/shm/build_id.o: $(PROGRAM_SOURCES)
$(BUILD)/obj/shm/build_id.o: OUR_CPPFLAGS += \
	-DRINGCRAWL_SOURCES='"$(shell cat $(PROGRAM_SOURCES) | sha256sum | cut -c1-16)"'
