# ringcrawl. `make` builds into build/bin and installs nothing; the other targets are in mk/.

VERSION := 0.2.0
BUILD ?= build

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules --no-print-directory

include mk/build.mk
include $(filter-out mk/build.mk,$(sort $(wildcard mk/*.mk)))
