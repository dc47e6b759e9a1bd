# make compat            the test suites of ZooKeeper, Curator and kazoo; the examples; Kafka,
#                        Patroni and Hadoop's elector; Node's client through the proxy
# make compat QUICK=1    the part of that which units.txt marks
# make compat VERIFIED=1 the same against verified deployments, which must raise no alarm
# make compat ONLY=text  the units whose suite:name contains the text
# make compat ONLY=suite:name#test REPEAT=N  counts one test's outcomes, here and on stock

.PHONY: compat compat-go
COMPAT := build/compat
COMPAT_PROFILES := suites clients kafka $(if $(QUICK),,hadoop)
COMPAT_CLASSPATHS := $(COMPAT_PROFILES:%=$(COMPAT)/%.classpath)
COMPAT_PACKAGES := $(patsubst %,$(COMPAT)/%/.fetched,python node $(if $(QUICK),,patroni))

# One recipe, because Maven's local repository does not bear two downloads of one file at once.
$(COMPAT_CLASSPATHS) &: tests/compat/pom.xml | dist/bin/securekeeper
	$(call step,FETCH,$<) for profile in $(COMPAT_PROFILES); do \
	  $(MVN) -q -f $< -P$$profile dependency:build-classpath -Dmdep.regenerateFile \
	    -Dmdep.outputFile=$(abspath $(COMPAT))/$$profile.classpath || exit; done

$(COMPAT)/python/.fetched: tests/compat/requirements.txt | tools
	$(call pip_install)

$(COMPAT)/patroni/.fetched: tests/compat/requirements-patroni.txt | tools
	$(call pip_install)

$(COMPAT)/node/.fetched: tests/compat/node/package.json tests/compat/node/package-lock.json
	@command -v npm >/dev/null || { echo "compat: install Node.js and npm." >&2; exit 1; }
	$(call step,FETCH,$<) cp $^ $(@D) && cd $(@D) && \
	  npm ci --ignore-scripts --no-audit --no-fund --loglevel=error && touch $(@F)

compat-go:
	@if command -v go >/dev/null; then \
	  cd client-tls/examples/go && go build -buildvcs=false -o $(abspath $(COMPAT))/go-example .; \
	else rm -f $(COMPAT)/go-example; fi

compat: all $(COMPAT_CLASSPATHS) $(COMPAT_PACKAGES) compat-go
	@python3 -m unittest discover --quiet --start-directory tests/compat
	@python3 tests/compat/run.py --dist dist --fetched $(COMPAT) --out $(COMPAT) \
	  $(if $(QUICK),--quick) $(if $(SHARED_NETWORK),--shared-network) \
	  $(if $(VERIFIED),--verified) $(if $(REPEAT),--repeat $(REPEAT)) $(ONLY)
