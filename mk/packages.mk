# For the targets that install what they need. Plain `make` never does.

# $(call need,GROUP...) installs the missing packages of those groups of scripts/packages.txt.
# `make check PACKAGES=no` leaves the system alone.
need = $(if $(filter no,$(PACKAGES)),,@scripts/packages install $(1))

# What follows an install is left to another make, which sees the new packages, and uses every core.
JOBS ?= $(shell nproc)
SUBMAKE = $(MAKE) $(if $(V),,--silent) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
