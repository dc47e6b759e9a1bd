# make fuzz    runs each fuzzer for FUZZ_SECONDS, from the corpus that earlier runs left
# make races   runs threads through one enclave, under ThreadSanitizer

FUZZ_SECONDS ?= 10
FUZZ_CC ?= $(firstword $(shell command -v clang) $(wildcard /usr/bin/clang-[0-9][0-9]) clang)
FUZZ := build/fuzz
FUZZ_DIR := enclaves/tests/fuzz
C_FUZZERS := $(patsubst $(FUZZ_DIR)/%_fuzzer.c,fuzz-%,$(wildcard $(FUZZ_DIR)/*_fuzzer.c))
JAVA_FUZZERS := fuzz-quotes fuzz-policy-text fuzz-witness fuzz-history
.PHONY: fuzz races $(C_FUZZERS) $(JAVA_FUZZERS)

RIG_SOURCES := $(filter-out %/server.c,$(UNDER_TEST)) $(FUZZ_DIR)/rig.c $(FUZZ_DIR)/dialogues.c \
  $(addprefix enclaves/tests/,archives.c fixture.c ledgers.c messages.c scenes.c tables.c)
RIG_FLAGS = -std=c11 -O1 -g -maes -mpclmul -MD -MP -Ienclaves/tests $(TRUSTED_CPPFLAGS)
RIG_LIBRARIES := $(OUT)/libmbedtls.a $(IPP)/lib/libippcp.a

$(OUT)/sanitized/fuzz/%.o: %.c $(BUILD_FILES) | $(GENERATED)
	$(call step,CC,$@) $(FUZZ_CC) $(RIG_FLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link -c $< -o $@

$(FUZZ)/%_fuzzer: $(patsubst %.c,$(OUT)/sanitized/fuzz/%.o,$(RIG_SOURCES) $(FUZZ_DIR)/fuzzer.c) \
    $(OUT)/sanitized/fuzz/$(FUZZ_DIR)/%_fuzzer.o $(OUT)/libmbedtls.a
	$(call step,LINK,$@) $(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer $(filter %.o,$^) $(RIG_LIBRARIES) \
	  -Wl,--gc-sections -o $@

# The command is the argument. An input that fails is kept beside the log.
run_fuzzer = @mkdir -p $(FUZZ)/$@ && SEEDS=$(FUZZ)/$@ $(1) -max_total_time=$(FUZZ_SECONDS) -timeout=60 \
  -artifact_prefix=$(FUZZ)/$@- $(FUZZ)/$@ >$(FUZZ)/$@.log 2>&1 \
  && echo "$@: $$(grep '^Done [0-9]* runs' $(FUZZ)/$@.log)" || { tail -40 $(FUZZ)/$@.log; exit 1; }

$(C_FUZZERS): fuzz-%: $(FUZZ)/%_fuzzer
	$(call run_fuzzer,$< -max_len=2048)

# Jazzer's hooks fail on the way that Netty probes sun.misc.Unsafe.
jazzer = java -Xmx1g -XX:TieredStopAtLevel=1 -Dio.netty.noUnsafe=true -Dproject.root=$(CURDIR) \
  -cp $(TEST_CLASS_PATH) \
  com.code_intelligence.jazzer.Jazzer '--instrumentation_includes=org.securekeeper.**' \
  --reproducer_path=$(FUZZ) --target_class=org.securekeeper.$(1)

fuzz-quotes: $(TEST_CLASSES)
	$(call run_fuzzer,$(call jazzer,attest.QuoteFuzzer))
fuzz-policy-text: $(TEST_CLASSES)
	$(call run_fuzzer,$(call jazzer,policy.PolicyFuzzer))
fuzz-witness: $(TEST_CLASSES)
	$(call run_fuzzer,$(call jazzer,owner.internal.witness.WitnessFuzzer))
fuzz-history: $(TEST_CLASSES)
	$(call run_fuzzer,$(call jazzer,history.internal.ledger.HistoryFuzzer))

fuzz: $(C_FUZZERS) $(JAVA_FUZZERS)

$(OUT)/sanitized/threads/%.o: %.c $(BUILD_FILES) | $(GENERATED)
	$(call step,CC,$@) $(CC) $(RIG_FLAGS) -fsanitize=thread -c $< -o $@

$(OUT)/threads: $(patsubst %.c,$(OUT)/sanitized/threads/%.o,$(RIG_SOURCES) $(FUZZ_DIR)/threads.c) \
    $(OUT)/libmbedtls.a
	$(call step,LINK,$@) $(CC) -fsanitize=thread $(filter %.o,$^) $(RIG_LIBRARIES) -Wl,--gc-sections -o $@

# ThreadSanitizer cannot start under the widest address randomization.
races: $(OUT)/threads
	setarch --addr-no-randomize $<
