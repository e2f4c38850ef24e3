# `make text-model WCXB=FOLDER` trains the model of the main text again. docs/text.md says where the data is from.
# With TRAIN_FLAGS=--hold-out a quarter of the sites are left out, so that a score on those is a fair one.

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
	/usr/bin/python3 -B scripts/text_model/train.py $(TRAIN_FLAGS) $(BUILD)/text_model/dump $(WCXB) \
		$(TRAINING_MANUALS) >$(BUILD)/text_model/model.def
	mv $(BUILD)/text_model/model.def common/web/text/model.def
