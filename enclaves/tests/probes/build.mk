# make coverage  fails if the C tests and the lying host run less than 90% of the trusted lines
# make mutants   removes each check in turn, and fails unless an assertion or uncaught.txt has it

.PHONY: coverage mutants
PROBED := $(OUT)/sanitized/probed
probed = $(patsubst %.c,$(PROBED)/%.o,$(1))
PROBED_FLAGS = -std=c11 -g -fPIC -fvisibility=hidden -maes -mpclmul -MD -MP $(TRUSTED_CPPFLAGS)
PROBED_SOURCES := $(COMMON_SOURCES) $(PLATFORM_SOURCES) $(ENTRY_SOURCES) $(COUNTER_SOURCES)

$(call probed,$(PROBED_SOURCES)): $(PROBED)/%.o: %.c scripts/probes/checks.py scripts/probes/c_source.py \
    $(BUILD_FILES) | $(GENERATED)
	$(call step,CC,$@) python3 -B scripts/probes/checks.py $< >$(@:.o=.c) && $(CC) $(PROBED_FLAGS) \
	  --coverage -iquote $(<D) -include enclaves/tests/probes/probe.h -c $(@:.o=.c) -o $@
$(PROBED)/%.o: %.c $(BUILD_FILES) | $(GENERATED)
	$(call step,CC,$@) $(CC) $(PROBED_FLAGS) -O1 -c $< -o $@

# ecalls.c includes enclave.c, and must get the probed copy.
$(PROBED)/enclaves/tests/ecalls.o: $(PROBED)/enclaves/common/boundary/enclave.o
$(PROBED)/enclaves/tests/ecalls.o: private PROBED_FLAGS += -iquote $(PROBED)/enclaves/common \
  -iquote enclaves/common/boundary -include enclaves/tests/probes/probe.h

$(PROBED)/entry.enclave: $(call probed,$(ENTRY_SOURCES) $(JUTE)/zookeeper.jute.c)
$(PROBED)/counter.enclave: $(call probed,$(COUNTER_SOURCES))
$(PROBED)/%.enclave: $(call probed,$(COMMON_SOURCES) $(PLATFORM_SOURCES) $(EDGE)/securekeeper_t.c) \
    $(OUT)/libmbedtls.a
	$(call step,LINK,$@) $(CC) --coverage -o $@ $(filter %.o,$^) -Wl,-Bsymbolic,--gc-sections \
	  $(call platform_link,$(RIG_LIBRARIES))

$(PROBED)/c-tests: $(call probed,$(C_TEST_LINKED)) $(OUT)/libmbedtls.a
	$(call step,LINK,$@) $(CC) --coverage $^ $(IPP)/lib/libippcp.a -Wl,--gc-sections -o $@

$(PROBED)/libsecurekeeper.so: private BRIDGE_SOURCES := \
  $(filter-out %/virtual_loader.c,$(BRIDGE_SOURCES)) enclaves/tests/probes/dlopen_loader.c
$(PROBED)/libsecurekeeper.so: $(OUT)/libsecurekeeper.so enclaves/tests/probes/dlopen_loader.c
	$(call step,LINK,$@) echo VIRTUAL >$(@D)/platform && $(call link_bridge,-Ijni/src/main/c,$@)

coverage mutants: $(addprefix $(PROBED)/,entry.enclave counter.enclave c-tests libsecurekeeper.so) \
    $(TEST_CLASSES)
	@python3 -B scripts/probes/$@.py $(PROBED) $(TEST_CLASS_PATH) $(PROBED_SOURCES)
