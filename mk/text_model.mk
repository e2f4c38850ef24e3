# `make text-model WCXB=FOLDER` trains the model of the main text again. docs/text.md says where the data is from.

TRAINING_MANUALS := $(addprefix /usr/share/doc/,python3.11/html postgresql-doc-15/html sqlite3)

# model.c compiles only with weights that fit the graph, so this program is built without it.
$(BUILD)/text_model/dump: $(filter-out %/model.o,$(call objects,scripts/text_model/*.c common/base/*.c common/web/*/*.c))
	@mkdir -p $(@D)
	$(call say,LD)
	$(Q)rm -f $@.a && $(AR) qcs $@.a $^ && $(LINK) -o $@ $@.a $(LIBS)

.PHONY: text-model
text-model:
	$(if $(WCXB),,$(error give the folder of the data, as in `make text-model WCXB=~/wcxb`))
	$(call need,build train)
	+@$(SUBMAKE) $(BUILD)/text_model/dump
	/usr/bin/python3 -B scripts/text_model/train.py $(BUILD)/text_model/dump $(WCXB) \
		$(TRAINING_MANUALS) >$(BUILD)/text_model/model.def
	mv $(BUILD)/text_model/model.def common/web/content/model.def

# SciPy has no type stubs.
.PHONY: lint-python
lint: lint-python
lint-python:
	$(call need,lint)
	flake8 --max-line-length 120 scripts/text_model
	mypy --strict --ignore-missing-imports --cache-dir $(BUILD)/mypy scripts/text_model
