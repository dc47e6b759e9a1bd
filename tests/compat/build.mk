# make compat            the test suites of ZooKeeper, Curator and kazoo; Kafka; the examples
# make compat QUICK=1    the part of that which units.txt marks
# make compat ONLY=text  the units whose suite:name contains the text
# make compat ONLY=suite:name#test REPEAT=N  counts one test's outcomes, here and on stock

.PHONY: compat compat-go
COMPAT := build/compat
COMPAT_CLASSPATHS := $(patsubst %,$(COMPAT)/%.classpath,suites clients kafka)

# One recipe, because Maven's local repository does not bear two downloads of one file at once.
$(COMPAT_CLASSPATHS) &: tests/compat/pom.xml | dist/bin/securekeeper
	$(call step,FETCH,$<) for profile in suites clients kafka; do \
	  $(MVN) -q -f $< -P$$profile dependency:build-classpath -Dmdep.regenerateFile \
	    -Dmdep.outputFile=$(abspath $(COMPAT))/$$profile.classpath || exit; done

$(COMPAT)/python/.fetched: tests/compat/requirements.txt | tools
	$(call pip_install)

compat-go:
	@if command -v go >/dev/null; then \
	  cd client-tls/examples/go && go build -buildvcs=false -o $(abspath $(COMPAT))/go-example .; \
	else rm -f $(COMPAT)/go-example; fi

compat: all $(COMPAT_CLASSPATHS) $(COMPAT)/python/.fetched compat-go
	@python3 -m unittest discover --quiet --start-directory tests/compat
	@python3 tests/compat/run.py --dist dist --fetched $(COMPAT) --out $(COMPAT) \
	  $(if $(QUICK),--quick) $(if $(SHARED_NETWORK),--shared-network) \
	  $(if $(REPEAT),--repeat $(REPEAT)) $(ONLY)
