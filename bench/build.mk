# The benchmark. BENCH holds further options for it; see BENCH=--help.

.PHONY: bench soak
MODELS := build/bench/native

# The same enclaves behind a bridge that adds hardware's cost to each crossing.
$(MODELS)/delayed/platform: $(NATIVE) bench/src/main/c/securekeeper_u.h
	$(call step,LINK,$(@D)) cp $(filter %.enclave,$^) $(@D) && echo $(SGX_MODE) >$@ && \
	  $(call link_bridge,-Ibench/src/main/c,$(@D)/libsecurekeeper.so)

bench: all $(MODELS)/delayed/platform
ifneq ($(and $(SGX_SDK),$(filter VIRTUAL,$(SGX_MODE))),)
	@MAKEFLAGS= make --no-print-directory SGX_MODE=SIM NATIVE_DIR=$(MODELS)/sim native
endif
	$(MVN) -q -DskipTests --projects bench --also-make package
	java -Xms1g -Xmx1g -XX:+UseParallelGC -cp "bench/target/classes:$$(cat bench/target/runtime-class-path)" \
	  org.securekeeper.bench.Bench $(if $(QUICK),--quick) $(BENCH)

soak: BENCH = --only soak --out build/bench/soak
soak: bench
