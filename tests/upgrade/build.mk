# make upgrade builds each release in releases.txt, and checks today's build against it
# ONLY=CommandsCheck runs one class of checks

.PHONY: upgrade

# Each release as NUMBER/COMMIT.
RELEASES := $(shell awk '/^[0-9]/ { print $$1 "/" $$2 }' tests/upgrade/releases.txt)

# Refused here, before anything is built.
ifneq ($(filter upgrade,$(MAKECMDGOALS)),)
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

# Two classes run at a time, since each spends most of its time waiting for one other process.
upgrade: class-cache $(TEST_CLASSES) $(RELEASES:%=build/releases/%.built)
	@java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djute.maxbuffer=67108864 -Dfile.encoding=UTF-8 \
	  -Dproject.root=$(CURDIR) -cp $(TEST_CLASS_PATH) org.junit.platform.console.ConsoleLauncher \
	  execute --disable-banner --disable-ansi-colors --fail-if-no-tests \
	  --select-package=org.securekeeper.upgrade --include-classname='.*\.$(or $(ONLY),.*Check)' \
	  $(addprefix --config=junit.jupiter.execution.parallel.,enabled=true \
	    mode.classes.default=concurrent config.strategy=fixed config.fixed.parallelism=2)
