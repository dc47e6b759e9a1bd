# make         builds dist/. SGX_MODE is VIRTUAL (the default), SIM or HW.
# make package writes build/securekeeper-VERSION.tar.gz; make install PREFIX=DIR installs dist/
# make run     builds, then runs three replicas and three witnesses on loopback
# make demo    shows a secret as the client sees it and as the host holds it, a refused rollback, a receipt
# make test    runs the C unit tests and the JUnit suites
# make compat  runs the test suites of real clients, and Kafka
# make upgrade checks that programs, files and ensembles of each release work with this build
# make bench   compares the speed with stock ZooKeeper's; QUICK=1 takes a few minutes
# make trials  runs all the long trials, one after another; docs/testing.md describes each
# make lint    runs the linters and type checks; make format mends what it can
# make tcb     counts the trusted code; make reproducible checks its measurements

export SGX_MODE ?= VIRTUAL
ifeq ($(filter $(SGX_MODE),VIRTUAL SIM HW),)
$(error SGX_MODE must be VIRTUAL, SIM or HW, not "$(SGX_MODE)")
endif
# On hardware, the owners that run, demo and test make need Intel's revocation lists and patch levels.
ifeq ($(SGX_MODE),HW)
export SECUREKEEPER_COLLATERAL ?= https://api.trustedservices.intel.com
endif
ifeq ($(origin CC),default)
CC := gcc
endif

MAKEFLAGS += --no-builtin-rules --jobs=$(shell nproc)
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all native tools package install run demo class-cache test trials tcb reproducible clean

OUT := build/$(SGX_MODE)
NATIVE_DIR := dist/lib/native
NATIVE := $(OUT)/libsecurekeeper.so $(OUT)/libsecurekeeper-cipher.so $(OUT)/entry.enclave \
  $(OUT)/counter.enclave
UPSTREAM := build/deps/zookeeper
MVN := mvn --batch-mode --no-transfer-progress
step = @mkdir -p $(@D) && printf '  %-7s %s\n' $(1) $(2) &&
pip_install = $(call step,FETCH,$<) rm -rf $(@D) && PIP_ROOT_USER_ACTION=ignore \
  python3 -m pip install --quiet --target $(@D) -r $< && touch $@

# The server jar carries the native files too, so that it also works alone.
all: native dist/bin/securekeeper
	@scripts/embed_native.sh
	@rm -rf dist/docs dist/client-tls dist/licences/sgx-sdk.txt
	@$(if $(wildcard $(SGX_LICENCE)),cp $(SGX_LICENCE) dist/licences/sgx-sdk.txt)
	@cp -R --parents *.md docs client-tls/README.md client-tls/examples dist

tools:
	@CC=$(CC) scripts/require.sh

$(UPSTREAM)/.fetched: pom.xml | tools
	$(call step,FETCH,zookeeper) $(MVN) -q --non-recursive dependency:copy@upstream && touch $@

# The compiled JUnit suites, for the harnesses that run them without Maven.
TEST_CLASSES := tests/target/test-class-path
TEST_CLASS_PATH = "tests/target/test-classes:$$(cat $(TEST_CLASSES))"
$(TEST_CLASSES): $(shell find tests/src client-tls/src/test -type f) tests/pom.xml dist/bin/securekeeper | all
	$(call step,MAVEN,tests) $(MVN) -q -DskipTests --projects tests --also-make package \
	  dependency:build-classpath -Dmdep.outputFile=target/$(@F) && touch $@

include enclaves/build.mk jni/build.mk enclaves/tests/build.mk enclaves/tests/fuzz/build.mk \
  enclaves/tests/proofs/build.mk enclaves/tests/probes/build.mk tests/chaos/build.mk \
  tests/receipts/build.mk tests/stand-ins/build.mk tests/compat/build.mk tests/upgrade/build.mk \
  bench/build.mk scripts/lint.mk

# Replaced, never overwritten: running replicas have these files mapped.
native: $(NATIVE)
	@mkdir -p $(NATIVE_DIR)
	@install -C -m 644 $^ $(NATIVE_DIR)/
	@echo $(SGX_MODE) >$(NATIVE_DIR)/platform

JAVA_SOURCES := pom.xml scripts/protocol_constants.py $(wildcard enclaves/common/*/*.h) \
  $(shell find protocol jni history client-tls owner zookeeper-patch cli \
    \( -name target -o -name examples -o -path '*/src/test' -o -path '*/src/main/c' \) -prune -o \
    -type f ! -name '*.md' ! -name '*.mk' -print)
dist/bin/securekeeper: $(JAVA_SOURCES) $(shell find packaging -type f) scripts/assemble.sh \
    $(UPSTREAM)/.fetched $(MBEDTLS)/.fetched $(IPP)/.fetched
	$(call step,MAVEN,cli) $(MVN) -q -DskipTests --projects cli --also-make package
	@scripts/assemble.sh $(UPSTREAM)

VERSION := $(shell sed -n '0,/<version>/s|.*<version>\(.*\)</.*|\1|p' pom.xml)
PREFIX ?= /usr/local

package: all
	tar --create --gzip --file build/securekeeper-$(VERSION).tar.gz --owner=0 --group=0 --sort=name \
	  --transform 's|^dist|securekeeper-$(VERSION)|' dist

# The old files are removed, not overwritten: a running replica has them open.
install: all
	rm -rf "$(DESTDIR)$(PREFIX)/lib/securekeeper"
	mkdir -p "$(DESTDIR)$(PREFIX)/lib" "$(DESTDIR)$(PREFIX)/bin"
	cp -R dist "$(DESTDIR)$(PREFIX)/lib/securekeeper"
	ln -sf ../lib/securekeeper/bin/securekeeper "$(DESTDIR)$(PREFIX)/bin/securekeeper"
	ln -sf ../lib/securekeeper/bin/securekeeper-sync "$(DESTDIR)$(PREFIX)/bin/securekeeper-sync"

run: all
	dist/bin/securekeeper dev --verified

build/python/.fetched: scripts/requirements-test.txt | tools
	$(call pip_install)

WITH_PYTHON := PYTHONPATH=$(abspath build/python) TEST_PYTHON=python3

demo: all build/python/.fetched
	@$(WITH_PYTHON) python3 scripts/demo.py

class-cache: all build/python/.fetched
	@$(WITH_PYTHON) scripts/cache_classes.sh build/classes.jsa

test: package c-test class-cache stand-ins build/receipts/second-opinion
	$(WITH_PYTHON) $(MVN) --projects '!bench' $(if $(ONLY),-Dtest='$(ONLY)' -Dsurefire.failIfNoSpecifiedTests=false) test

# In turn, since each loads the machine by itself.
trials:
	@for trial in lint-kustomize prove races coverage mutants fuzz chaos "chaos VERIFIED=1" \
	  "chaos TENANTS=1" "test ONLY=SharedDifferentialTest TENANT_EPISODES=250" \
	  "test ONLY=VerifiedDifferentialTest VERIFIED_EPISODES=250" \
	  compat "compat VERIFIED=1" regressions soak; do \
	  echo "== make $$trial"; MAKEFLAGS= make --no-print-directory $$trial || exit; done

tcb: $(OUT)/entry.so $(OUT)/counter.so
	@python3 scripts/tcb.py $(OUT)

reproducible: all
	@MAKEFLAGS= scripts/reproducible.sh

clean:
	rm -rf build dist */target
