# VIRTUAL: shared objects that the bridge's own loader maps, once for each enclave.

PLATFORM_SOURCES := enclaves/common/platform/virtual.c enclaves/common/platform/virtual_heap.c
HOST_SOURCES := jni/src/main/c/virtual_host.c jni/src/main/c/virtual_loader.c
EVIDENCE_SOURCE := jni/src/main/c/virtual_evidence.c
platform_link = -shared -Wl,-e,sk_virtual_enter,--exclude-libs,ALL \
  -Wl,--wrap=malloc,--wrap=calloc,--wrap=free $(1)

$(EDGE)/securekeeper_t.c $(EDGE)/securekeeper_u.c &: edl/securekeeper.edl scripts/virtual_edger.py
	$(call step,EDGE,$<) python3 scripts/virtual_edger.py $< $(EDGE)

# The file is the measurement, so it holds nothing but what gets loaded.
$(OUT)/%.enclave: $(OUT)/%.so
	$(call step,STRIP,$@) objcopy --strip-debug --remove-section=.comment $< $@
