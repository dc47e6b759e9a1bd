# The C unit tests: the trusted code as an ordinary program, under AddressSanitizer and UBSan.

.PHONY: c-test
C_TEST_SOURCES := $(wildcard enclaves/tests/*.c)
UNDER_TEST := $(filter-out %/enclave.c %/entry.c %/tls.c,$(COMMON_SOURCES) $(ENTRY_SOURCES)) \
  $(filter-out %/counter.c,$(COUNTER_SOURCES)) $(JUTE)/zookeeper.jute.c
# The fuzzers share UNDER_TEST, and bring their own entry.c and TLS. ecalls.c includes enclave.c.
C_TEST_LINKED := $(C_TEST_SOURCES) $(UNDER_TEST) enclaves/entry/entry.c enclaves/entry/tls.c
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
C_TEST_OBJECTS := $(patsubst %.c,$(OUT)/sanitized/%.o,$(C_TEST_LINKED))

$(OUT)/sanitized/%.o: %.c $(BUILD_FILES) | $(GENERATED)
	$(call step,CC,$@) $(CC) -std=c11 -O1 -g -maes -mpclmul -MD -MP $(SANITIZE) \
	  $(TRUSTED_CPPFLAGS) $(HOST_CFLAGS) -c $< -o $@

$(OUT)/c-tests: $(C_TEST_OBJECTS) $(OUT)/libmbedtls.a
	$(call step,LINK,$@) $(CC) $(SANITIZE) $^ $(IPP)/lib/libippcp.a -Wl,--gc-sections -o $@

c-test: $(OUT)/c-tests
	$<
