# The enclaves, for the platform that SGX_MODE names.

# The counter enclave's heap also has room for a ledger's index.
HEAP_MAX_entry := 0x20000000
HEAP_MAX_counter := 0x40000000
HEAP_MAX = $(HEAP_MAX_entry)
COMMON_SOURCES := $(sort $(filter-out enclaves/common/platform/%,$(wildcard enclaves/common/*/*.c)))
ENTRY_SOURCES := $(sort $(wildcard enclaves/entry/*.c))
COUNTER_SOURCES := $(sort $(wildcard enclaves/counter/*.c))
JUTE := build/generated/jute
EDGE := $(OUT)/edge
MBEDTLS := build/deps/mbedtls
IPP := build/deps/ipp

MBEDTLS_MODULES := aes aesni asn1parse asn1write base64 bignum bignum_core cipher cipher_wrap \
  constant_time ecdh ecdsa ecp ecp_curves hkdf md oid pk pk_ecc pk_wrap pkparse platform \
  platform_util psa_crypto psa_crypto_aead psa_crypto_cipher psa_crypto_client \
  psa_crypto_driver_wrappers_no_static psa_crypto_ecp psa_crypto_hash psa_crypto_mac \
  psa_crypto_rsa psa_crypto_slot_management psa_util rsa rsa_alt_helpers sha1 sha256 sha3 sha512 \
  ssl_ciphersuites ssl_msg ssl_tls ssl_tls12_server ssl_tls13_generic ssl_tls13_keys \
  ssl_tls13_server x509 x509_crt

# IPP has each function once for each of five CPU generations. Naming the AVX2 one ("l9", which
# uses VAES where there is any) keeps the others out of the enclave.
IPP_FUNCTIONS := $(addprefix AES,Init EncryptECB EncryptCTR _CMACInit _CMACUpdate _CMACFinal \
  _GCMInit _GCMStart _GCMEncrypt _GCMDecrypt _GCMGetTag) BigNumGetSize BigNumInit SetOctString_BN \
  $(addprefix GFp,GetSize InitFixed Method_p256r1 ECGetSize ECInitStd256r1 ECScratchBufferSize \
  ECPointGetSize ECPointInit ECSetPointOctString ECGetPointOctString ECMulPoint ECAddPoint)

TRUSTED_CPPFLAGS = -Ienclaves/common -Ienclaves/common/config -Ienclaves/entry -Ienclaves/counter \
  -isystem $(JUTE) -I$(EDGE) -isystem $(MBEDTLS)/include -isystem $(MBEDTLS)/library \
  -isystem $(IPP)/include -D_NO_IPP_DEPRECATED \
  '-DMBEDTLS_CONFIG_FILE="config/mbedtls_config.h"' -DSK_HEAP_MAX=$(HEAP_MAX) \
  $(foreach f,$(IPP_FUNCTIONS),-Dipps$(f)=l9_ipps$(f))
WARNINGS := -Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wno-missing-field-initializers -Wno-unused-parameter -Werror
TRUSTED_CFLAGS = -std=c11 -O3 -g -fPIE -fvisibility=hidden -fstack-protector-strong \
  -U_FORTIFY_SOURCE -ffunction-sections -fdata-sections -maes -mpclmul -mavx2 -mbmi2 -mmovbe \
  -ffile-prefix-map=$(CURDIR)=. -MD -MP $(PLATFORM_CFLAGS)
TRUSTED_LDFLAGS = -nostdlib -Wl,-Bsymbolic,--gc-sections,--build-id=none,-z,relro,-z,now,-z,noexecstack

include enclaves/$(if $(filter VIRTUAL,$(SGX_MODE)),virtual,sgx).mk

objects = $(patsubst %.c,$(OUT)/%.o,$(1))
GENERATED := $(JUTE)/zookeeper.jute.c $(EDGE)/securekeeper_t.c $(MBEDTLS)/.fetched $(IPP)/.fetched
HEAP_SOURCES := $(filter %_heap.c,$(PLATFORM_SOURCES))
COMMON_OBJECTS := $(call objects,$(COMMON_SOURCES) $(filter-out $(HEAP_SOURCES),$(PLATFORM_SOURCES))) \
  $(EDGE)/securekeeper_t.o
MBEDTLS_OBJECTS := $(MBEDTLS_MODULES:%=$(OUT)/mbedtls/%.o) $(OUT)/mbedtls/x25519.o
BUILD_FILES := $(wildcard enclaves/*.mk)

ifneq ($(and $(RELEASE),$(wildcard $(MBEDTLS)/.unpinned)),)
$(error An earlier build took an Mbed TLS that is not the pinned one. Run "make clean" first)
endif

build/deps/%/.fetched: scripts/fetch_native.py scripts/requirements-build.txt | tools
	$(call step,FETCH,$*) python3 scripts/fetch_native.py $* $(@D) && touch $@

$(JUTE)/zookeeper.jute.c: scripts/JuteBindings.java enclaves/entry/operations.c $(UPSTREAM)/.fetched
	$(call step,JUTE,$@) cd $(@D) && java -cp $(abspath $(UPSTREAM))/zookeeper-jute.jar \
	  $(abspath $(wordlist 1,2,$^)) >/dev/null

compile_trusted = $(call step,CC,$<) $(CC) $(TRUSTED_CPPFLAGS) $(TRUSTED_CFLAGS) $(1) -c $< -o $@

# Our small functions are inlined across files: each enclave has its own copy of the code, so the
# CPU predicts few of its branches. The platform layer stays out, since the linker wraps its names.
$(OUT)/enclaves/%.o: enclaves/%.c $(BUILD_FILES) | $(GENERATED)
	$(call compile_trusted,$(WARNINGS) $(if $(findstring /platform/,$<),,-flto -frandom-seed=$<))
$(OUT)/%-heap.o: private HEAP_MAX = $(HEAP_MAX_$*)
$(OUT)/%-heap.o: $(HEAP_SOURCES) $(BUILD_FILES) | $(GENERATED)
	$(call compile_trusted,$(WARNINGS))
$(OUT)/jute.o: $(JUTE)/zookeeper.jute.c $(BUILD_FILES) | $(GENERATED)
	$(call compile_trusted)
$(EDGE)/securekeeper_t.o: $(EDGE)/securekeeper_t.c $(BUILD_FILES)
	$(call compile_trusted)
$(MBEDTLS_MODULES:%=$(MBEDTLS)/library/%.c): $(MBEDTLS)/.fetched ;
$(OUT)/mbedtls/%.o: $(MBEDTLS)/library/%.c $(MBEDTLS)/.fetched $(BUILD_FILES) | $(GENERATED)
	$(call compile_trusted,-g0 -O2 $(REDIRECTS))

# See enclaves/entry/handshake.c and certificate.h.
redirect = $(foreach f,$(1),-Dmbedtls_$(f)=sk_$(f))
$(OUT)/mbedtls/ssl_tls.o: private REDIRECTS := \
  $(call redirect,x509_crt_parse_der x509_crt_verify_restartable)
$(OUT)/mbedtls/ssl_tls13_generic.o: private REDIRECTS := \
  $(call redirect,x509_crt_parse_der ssl_pend_fatal_alert)
$(OUT)/mbedtls/x509_crt.o: private REDIRECTS := $(call redirect,pk_parse_subpubkey)

# See enclaves/common/crypto/curves.h.
EVEREST := $(MBEDTLS)/3rdparty/everest
$(patsubst %,$(OUT)/mbedtls/%.o,ecdh ecdsa psa_crypto_ecp): private REDIRECTS := \
  $(call redirect,ecp_mul ecp_mul_restartable ecp_muladd_restartable)
$(EVEREST)/library/Hacl_Curve25519_joined.c: $(MBEDTLS)/.fetched ;
$(OUT)/mbedtls/x25519.o: $(EVEREST)/library/Hacl_Curve25519_joined.c $(BUILD_FILES) | $(GENERATED)
	$(call compile_trusted,-g0 -O2 -DMBEDTLS_ECDH_VARIANT_EVEREST_ENABLED -I$(MBEDTLS)/library \
	  $(addprefix -I$(EVEREST)/include,/ /everest /everest/kremlib) $(EVEREST_CFLAGS))

$(OUT)/libmbedtls.a: $(MBEDTLS_OBJECTS)
	$(call step,AR,$@) rm -f $@ && $(AR) rcsD $@ $^

$(OUT)/entry.so: $(call objects,$(ENTRY_SOURCES)) $(OUT)/jute.o $(if $(HEAP_SOURCES),$(OUT)/entry-heap.o)
$(OUT)/counter.so: $(call objects,$(COUNTER_SOURCES)) $(if $(HEAP_SOURCES),$(OUT)/counter-heap.o)
$(OUT)/entry.so $(OUT)/counter.so: $(COMMON_OBJECTS) $(OUT)/libmbedtls.a scripts/check_instructions.py
	$(call step,LINK,$@) $(CC) -o $@ $(sort $(filter %.o,$^)) $(TRUSTED_LDFLAGS) \
	  -flto-partition=one $(filter-out -MD -MP,$(TRUSTED_CFLAGS)) \
	  $(call platform_link,$(OUT)/libmbedtls.a $(IPP)/lib/libippcp.a -lgcc)
	@python3 scripts/check_instructions.py $(SGX_MODE) $@

-include $(shell find $(OUT) -name '*.d' 2>/dev/null)
