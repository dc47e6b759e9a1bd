# make chaos   runs a recorded workload through faults, then kills each step of writing keys

.PHONY: chaos
CHAOS := build/chaos

$(CHAOS)/checker: $(wildcard tests/chaos/checker/*)
	@command -v go >/dev/null || { echo "make chaos needs Go: apt-get install golang"; exit 1; }
	$(call step,GO,$@) cd tests/chaos/checker && go build -buildvcs=false -o $(abspath $@) .

$(CHAOS)/file_faults.so: tests/chaos/file_faults.c
	$(call step,LINK,$@) $(CC) -std=c11 -D_GNU_SOURCE -O2 -fPIC -shared $(WARNINGS) $< -o $@

chaos: class-cache $(CHAOS)/checker $(CHAOS)/file_faults.so
	$(MVN) --projects '!bench' -Dtest='$(or $(ONLY),*Trial)' -Dsurefire.failIfNoSpecifiedTests=false \
	  $(if $(QUICK),-Dchaos.quick) test
