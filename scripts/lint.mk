# Linters on all code, and type checks on source.

.PHONY: lint lint-c lint-trusted-c lint-other-c lint-java lint-scripts lint-go lint-containers \
  lint-kustomize format
LINTERS := build/linters
linter = PYTHONPATH=$(LINTERS) $(LINTERS)/bin/$(1)
files = $(shell git ls-files --cached --others --exclude-standard $(1))
C_FILES = $(call files,'*.c' '*.h')
PYTHON_FILES = $(call files,'*.py')

$(LINTERS)/.fetched: scripts/requirements-lint.txt | tools
	$(call pip_install)

lint: lint-c lint-java lint-scripts lint-go lint-containers

# clang-tidy reads the files of the platform that SGX_MODE names.
lint-c: lint-trusted-c lint-other-c

lint-trusted-c: $(LINTERS)/.fetched $(GENERATED)
	$(call linter,clang-tidy) --quiet $(COMMON_SOURCES) $(PLATFORM_SOURCES) $(ENTRY_SOURCES) \
	  $(COUNTER_SOURCES) -- -std=c11 $(TRUSTED_CPPFLAGS) $(filter-out -ffile%,$(PLATFORM_CFLAGS))

lint-other-c: $(LINTERS)/.fetched $(GENERATED)
	$(call linter,clang-format) --dry-run --Werror $(C_FILES)
	$(call linter,clang-tidy) --quiet $(BRIDGE_SOURCES) $(CIPHER_SOURCES) -- -std=c11 \
	  $(BRIDGE_CPPFLAGS) $(TRUSTED_CPPFLAGS)
ifeq ($(SGX_MODE),VIRTUAL)
	$(call linter,clang-tidy) --quiet $(call files,'enclaves/tests/*.c' 'tests/*.c') -- -std=c11 \
	  -Ienclaves/tests -Ijni/src/main/c $(BRIDGE_CPPFLAGS) $(TRUSTED_CPPFLAGS)
endif

# After the fetch, since Maven's local repository does not bear two downloads of one file at once.
lint-java: | $(UPSTREAM)/.fetched
	$(MVN) -q spotless:check
	$(MVN) -Plint compile

lint-scripts: $(LINTERS)/.fetched
	$(call linter,shellcheck) $(call files,'*.sh' .ci/run cli/src/main/sh)
	$(call linter,ruff) check --quiet $(PYTHON_FILES)
	$(call linter,ruff) format --quiet --check $(PYTHON_FILES)
	$(call linter,mypy) --strict --cache-dir=build/mypy --ignore-missing-imports $(call files,'scripts/*.py')

lint-go:
	test -z "$$(gofmt -l $(call files,'*.go'))"
	for module in $(dir $(call files,'*/go.mod')); do (cd $$module && go vet .) || exit; done

# The oldest release of Kubernetes that the manifests are meant for. Any output is a failure,
# because the tool only warns of a kind or apiVersion that does not exist.
validate = ! $(call linter,kubernetes-validate) --strict --quiet --kubernetes-version 1.30 $(1) 2>&1 | grep .
MANIFESTS := packaging/kubernetes

lint-containers: $(LINTERS)/.fetched
	$(call linter,hadolint) packaging/Containerfile
	$(call validate,$(addprefix $(MANIFESTS)/,replicas.yaml network.yaml provisioner/provisioner.yaml \
	  witness/witness.yaml key-service/key-service.yaml))

# The same for what kustomize makes of them. Not in `lint`, since kustomize takes a minute to compile.
lint-kustomize: $(LINTERS)/.fetched
	for folder in $(MANIFESTS) $(MANIFESTS)/provisioner $(MANIFESTS)/witness $(MANIFESTS)/key-service; do \
	  go run sigs.k8s.io/kustomize/kustomize/v5@v5.8.1 build $$folder >build/kustomized.yaml && \
	  $(call validate,build/kustomized.yaml) || exit; done

format: $(LINTERS)/.fetched
	$(call linter,clang-format) -i $(C_FILES)
	$(call linter,ruff) format --quiet $(PYTHON_FILES)
	$(MVN) -q spotless:apply
