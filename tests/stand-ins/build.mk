# What tests put in the place of a clock, and of the parts of SGX that no simulator has.

STAND_INS := $(OUT)/stand-ins
stand_in = $(call step,LINK,$@) $(CC) -std=c11 -D_GNU_SOURCE -O2 -fPIC -shared $(WARNINGS) $< \
  -Wl,-soname,$(@F) -o $@ -ldl

$(STAND_INS)/shifted_clock.so: tests/stand-ins/shifted_clock.c
	$(stand_in)

$(STAND_INS)/libsgx_dcap_ql.so.1: tests/stand-ins/quoting_library.c
	$(stand_in)

# This platform's enclaves, behind a bridge that gets evidence and copies output as on hardware.
$(STAND_INS)/native/platform: private EVIDENCE_SOURCE := jni/src/main/c/dcap_evidence.c
$(STAND_INS)/native/platform: $(NATIVE) jni/src/main/c/dcap_evidence.c tests/stand-ins/securekeeper_u.h
	$(call step,LINK,$(@D)) cp $(filter %.enclave,$^) $(@D) && echo $(SGX_MODE) >$@ && \
	  $(call link_bridge,-Itests/stand-ins,$(@D)/libsecurekeeper.so)

.PHONY: stand-ins
stand-ins: $(addprefix $(STAND_INS)/,shifted_clock.so libsgx_dcap_ql.so.1 native/platform)
