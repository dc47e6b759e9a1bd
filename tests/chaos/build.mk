# make chaos   runs a recorded workload through faults, then kills each step of writing keys
#              VERIFIED=1 does so for a verified deployment; MINUTES=N repeats the faults that long
#              TENANTS=1 runs the faults on a shared ensemble

.PHONY: chaos
CHAOS := build/chaos
WRITERS := InterruptionTrial,MembersInterruptionTrial
CHAOS_TRIALS := ChaosTrial,$(if $(VERIFIED),WitnessInterruptionTrial,$(WRITERS))
CHAOS_TRIALS := $(if $(TENANTS),TenantChaosTrial,$(CHAOS_TRIALS))

$(CHAOS)/checker: $(wildcard tests/chaos/checker/*)
	@command -v go >/dev/null || { echo "make chaos needs Go: apt-get install golang"; exit 1; }
	$(call step,GO,$@) cd tests/chaos/checker && go build -buildvcs=false -o $(abspath $@) .

$(CHAOS)/file_faults.so: tests/chaos/file_faults.c
	$(call step,LINK,$@) $(CC) -std=c11 -D_GNU_SOURCE -O2 -fPIC -shared $(WARNINGS) $< -o $@

chaos: class-cache $(CHAOS)/checker $(CHAOS)/file_faults.so
	$(MVN) --projects '!bench' -Dtest='$(or $(ONLY),$(CHAOS_TRIALS))' -Dsurefire.failIfNoSpecifiedTests=false \
	  $(if $(QUICK),-Dchaos.quick) $(if $(VERIFIED),-Dchaos.verified) \
	  $(if $(MINUTES),-Dchaos.minutes=$(MINUTES)) test
