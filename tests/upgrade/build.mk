# make upgrade builds each release in releases.txt, and checks today's build against it
# make regressions runs the tests of mended faults on release 1, where each must fail
# ONLY=CommandsCheck runs one class of checks

.PHONY: upgrade regressions

# Each release as NUMBER/COMMIT.
RELEASES := $(shell awk '/^[0-9]/ { print $$1 "/" $$2 }' tests/upgrade/releases.txt)

# Refused here, before anything is built.
ifneq ($(filter upgrade regressions,$(MAKECMDGOALS)),)
ifneq ($(SGX_MODE),VIRTUAL)
$(error make upgrade needs SGX_MODE=VIRTUAL: only there can a test choose an enclave's measurement)
endif
ABSENT_COMMITS := $(strip $(foreach commit,$(notdir $(RELEASES)), \
  $(shell git cat-file -e '$(commit)^{commit}' 2>/dev/null || echo $(commit))))
ifneq ($(ABSENT_COMMITS),)
$(error make upgrade builds each release from git's history, which here lacks $(ABSENT_COMMITS). \
  In a shallow clone, run "git fetch --unshallow". A tarball has no history: use a clone)
endif
endif

# A stamp is named for its commit, so a release is built again only when its line changes.
build/releases/%.built: | $(MBEDTLS)/.fetched $(IPP)/.fetched
	$(call step,RELEASE,$(*D)) tests/upgrade/build_release.sh $(*F) $(@D) && touch $@

# The JVM's further flags, and JUnit's. Two classes run at a time, since each spends most of its time
# waiting for one other process.
run_checks = @java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djute.maxbuffer=67108864 \
  -Dfile.encoding=UTF-8 -Dproject.root=$(CURDIR) $(1) -cp $(TEST_CLASS_PATH) \
  org.junit.platform.console.ConsoleLauncher execute --disable-banner --disable-ansi-colors \
  --fail-if-no-tests $(2) $(addprefix --config=junit.jupiter.execution.parallel.,enabled=true \
    mode.classes.default=concurrent config.strategy=fixed config.fixed.parallelism=2)

upgrade: class-cache $(TEST_CLASSES) $(RELEASES:%=build/releases/%.built)
	$(call run_checks,,--select-package=org.securekeeper.upgrade \
	  --include-classname='.*\.$(or $(ONLY),.*Check)')

regressions: class-cache stand-ins $(TEST_CLASSES) $(RELEASES:%=build/releases/%.built)
	$(call run_checks,-Dfaulty.build=$(CURDIR)/build/releases/1/dist,--include-tag=regression \
	  --select-package=org.securekeeper.promises --include-classname='.*\.$(or $(ONLY),.*Test)')
