# SIM and HW: enclaves of the Intel SGX SDK.

SGX_SDK ?= /opt/intel/sgxsdk
SGX_TOOLS := $(SGX_SDK)/bin/x64
ifeq ($(wildcard $(SGX_TOOLS)/sgx_edger8r),)
$(error SGX_MODE=$(SGX_MODE) needs the Intel SGX SDK (2.26), and $(SGX_SDK) does not hold one. \
  Get it from https://github.com/intel/linux-sgx and set SGX_SDK to its folder)
endif

PLATFORM_SOURCES := enclaves/common/platform/sgx.c
HOST_SOURCES := jni/src/main/c/sgx_host.c
PLATFORM_CFLAGS := -nostdinc -isystem $(SGX_SDK)/include -isystem $(SGX_SDK)/include/tlibc \
  -isystem $(shell $(CC) -print-file-name=include) -ffile-prefix-map=$(SGX_SDK)=sgxsdk
# What Everest's headers want, and the SDK's C library lacks.
EVEREST_CFLAGS := -DFILE=void '-Dle64toh(x)=(x)' '-Dhtole64(x)=(x)' -DKRML_HOST_TIME \
  '-DKRML_HOST_PRINTF(...)=' '-DKRML_HOST_EXIT(x)=abort()'
SGX_LICENCE := $(SGX_SDK)/licenses/License.txt
HOST_CFLAGS := -isystem $(SGX_SDK)/include
# Intel's SDK has its runtime once more for each level of LVI mitigation, in lib64/cve_2020_0551_*.
SGX_TRUSTED_LIB ?= $(SGX_SDK)/lib64
# Each new enclave loads this much heap, and with SGX2 grows from there. See docs/sgx.md for SGX1.
SGX_HEAP_INIT ?= 0x40000

ifeq ($(SGX_MODE),SIM)
SIM := _sim
PLATFORM_SOURCES += enclaves/common/platform/sim_crypto.c enclaves/common/platform/sim_heap.c
PLATFORM_LDFLAGS := -Wl,--wrap=sbrk,--wrap=get_heap_base,--wrap=sgx_is_within_enclave
EVIDENCE_SOURCE := jni/src/main/c/sim_evidence.c
HOST_LIBS := -L$(SGX_SDK)/lib64 -Wl,--disable-new-dtags,-rpath,$(abspath $(SGX_SDK))/lib64 -lsgx_urts_sim
else
EVIDENCE_SOURCE := jni/src/main/c/dcap_evidence.c
HOST_LIBS := -L$(SGX_SDK)/lib64 -lsgx_urts
endif

platform_link = -L$(SGX_TRUSTED_LIB) -Wl,--no-undefined $(PLATFORM_LDFLAGS) \
  -Wl,--whole-archive -lsgx_trts$(SIM) -Wl,--no-whole-archive \
  -Wl,--start-group $(1) -lsgx_tstdc -lsgx_tservice$(SIM) -Wl,--end-group \
  -Wl,-Bstatic,-pie,-eenclave_entry,--export-dynamic,--defsym,__ImageBase=0 \
  -Wl,--version-script=enclaves/enclave.lds

$(EDGE)/securekeeper_t.c $(EDGE)/securekeeper_u.c &: edl/securekeeper.edl
	$(call step,EDGE,$<) mkdir -p $(EDGE) && \
	  $(SGX_TOOLS)/sgx_edger8r --trusted-dir $(EDGE) --untrusted-dir $(EDGE) $<
	@grep -q memcpy_verw_s $(EDGE)/securekeeper_t.c || { echo "The SDK in $(SGX_SDK) does not \
	mitigate INTEL-SA-00615, which owners accept by default. Use 2.26." >&2; exit 1; }

$(OUT)/heap-$(SGX_HEAP_INIT).stamp:
	@mkdir -p $(@D) && rm -f $(@D)/heap-*.stamp && touch $@
.PHONY: $(if $(wildcard $(OUT)/heap-$(SGX_HEAP_INIT).stamp),,$(OUT)/heap-$(SGX_HEAP_INIT).stamp)

$(OUT)/%.xml: enclaves/enclave.xml $(wildcard enclaves/*.mk) $(OUT)/heap-$(SGX_HEAP_INIT).stamp
	$(call step,CONFIG,$@) sed 's/@HEAP_INIT@/$(SGX_HEAP_INIT)/; s/@HEAP_MAX@/$(HEAP_MAX_$*)/' $< >$@

# Trust rests on the measurement, which does not depend on the signer. So any key will do.
SIGNING_KEY := build/throwaway-signing-key.pem
$(SIGNING_KEY):
	$(call step,KEY,$@) umask 077 && openssl genrsa -3 -out $@ 3072 2>/dev/null

sgx_sign = $(SGX_TOOLS)/sgx_sign $(1) -enclave $< -config $(OUT)/$*.xml -out $@ >$@.log 2>&1 \
  && ! grep -q 'prevent enclave from using dynamic' $@.log || { cat $@.log; exit 1; }

# Two-step signing, for a key that is kept elsewhere: see docs/sgx.md.
.PHONY: signing-material
signing-material: $(OUT)/entry.material $(OUT)/counter.material
	@echo "Sign each with SHA-256, as FOLDER/NAME.signature: $^"
$(OUT)/%.material: $(OUT)/%.so $(OUT)/%.xml
	$(call step,GENDATA,$@) $(call sgx_sign,gendata)

ifdef SIGNATURES
$(OUT)/%.enclave: $(OUT)/%.so $(OUT)/%.material $(SIGNATURES)/%.signature $(SIGNATURES)/public.pem
	$(call step,CATSIG,$@) $(call sgx_sign,catsig -unsigned $(word 2,$^) -sig $(word 3,$^) -key $(word 4,$^))
else
$(OUT)/%.enclave: $(OUT)/%.so $(OUT)/%.xml $(SIGNING_KEY)
	$(call step,SIGN,$@) $(call sgx_sign,sign -key $(SIGNING_KEY))
endif
