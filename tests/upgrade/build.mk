# make upgrade builds each release in releases.txt, and checks today's build against it

.PHONY: upgrade

ifneq ($(and $(filter upgrade,$(MAKECMDGOALS)),$(filter-out VIRTUAL,$(SGX_MODE))),)
$(error make upgrade needs SGX_MODE=VIRTUAL: only there can a test choose an enclave's measurement)
endif

# A stamp is named for its commit, so a release is built again only when its line changes.
RELEASE_STAMPS := $(shell awk '/^[0-9]/ { print "build/releases/" $$1 "/" $$2 ".built" }' \
  tests/upgrade/releases.txt)

build/releases/%.built: | $(MBEDTLS)/.fetched $(IPP)/.fetched
	$(call step,RELEASE,$(*D)) tests/upgrade/build_release.sh $(*F) $(@D) && touch $@

# Two classes run at a time, since each spends most of its time waiting for one other process.
upgrade: all $(TEST_CLASSES) $(RELEASE_STAMPS)
	@java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djute.maxbuffer=67108864 -Dfile.encoding=UTF-8 \
	  -Dproject.root=$(CURDIR) -cp $(TEST_CLASS_PATH) org.junit.platform.console.ConsoleLauncher \
	  execute --disable-banner --disable-ansi-colors --fail-if-no-tests \
	  --select-package=org.securekeeper.upgrade --include-classname='.*\.$(or $(ONLY),.*Check)' \
	  $(addprefix --config=junit.jupiter.execution.parallel.,enabled=true \
	    mode.classes.default=concurrent config.strategy=fixed config.fixed.parallelism=2)
