# The bridge's native library, for the platform that SGX_MODE names.

JAVA_HOME ?= $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
BRIDGE_SOURCES = jni/src/main/c/bridge.c jni/src/main/c/machine_key.c $(HOST_SOURCES) \
  $(EVIDENCE_SOURCE)
BRIDGE_CPPFLAGS = -D_GNU_SOURCE -Ienclaves/common -isystem $(EDGE) -isystem $(IPP)/include \
  -isystem $(JAVA_HOME)/include -isystem $(JAVA_HOME)/include/linux $(HOST_CFLAGS) \
  -isystem $(MBEDTLS)/include '-DMBEDTLS_CONFIG_FILE="config/mbedtls_config.h"' \
  -Ienclaves/common/config '-DSK_PLATFORM="$(SGX_MODE)"'

# Further flags, and the output.
link_bridge = $(CC) -std=c11 -O2 -g -fPIC -shared -fvisibility=hidden -fstack-protector-strong \
  $(WARNINGS) -Wno-unused-parameter $(1) $(BRIDGE_CPPFLAGS) $(BRIDGE_SOURCES) \
  $(EDGE)/securekeeper_u.c $(OUT)/libmbedtls.a -o $(2) \
  -Wl,--no-undefined,--gc-sections,--exclude-libs,ALL,-z,relro,-z,now $(HOST_LIBS) -ldl

$(OUT)/libsecurekeeper.so: $(BRIDGE_SOURCES) $(EDGE)/securekeeper_u.c $(wildcard jni/src/main/c/*.h) \
    jni/build.mk $(BUILD_FILES) $(IPP)/.fetched $(OUT)/libmbedtls.a
	$(call step,LINK,$@) $(call link_bridge,,$@)

# The owner's offline tools link the very object files that the enclaves do.
CIPHER_OBJECTS := $(call objects,$(patsubst %,enclaves/entry/%.c,certificate der text) \
  $(filter-out %/enclave.c %/provision.c %/seal.c %/counter.c,$(COMMON_SOURCES) $(COUNTER_SOURCES)))
CIPHER_SOURCES := jni/src/main/c/cipher.c jni/src/main/c/offline_ledger.c
$(OUT)/libsecurekeeper-cipher.so: $(CIPHER_SOURCES) $(CIPHER_OBJECTS) $(OUT)/libmbedtls.a
	$(call step,LINK,$@) $(CC) -std=c11 -O2 -g -fPIC -shared -fvisibility=hidden $(WARNINGS) \
	  -Wno-unused-parameter $(BRIDGE_CPPFLAGS) $(TRUSTED_CPPFLAGS) $^ $(IPP)/lib/libippcp.a -o $@ \
	  -Wl,--no-undefined,--gc-sections,--exclude-libs,ALL,-z,relro,-z,now,-z,noexecstack
