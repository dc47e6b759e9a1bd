# make prove   has CBMC prove the bounded reader and writer memory-safe

.PHONY: prove
CBMC ?= $(or $(shell command -v cbmc),build/deps/cbmc/cbmc)
PROOFS := reader searcher writer

# The one loop doubles a capacity, at most 22 times. Allocations may fail.
prove: $(filter build/%,$(dir $(CBMC)).fetched)
	@mkdir -p build/proofs; for proof in $(PROOFS); do \
	  $(CBMC) -Ienclaves/common enclaves/common/base/bytes.c enclaves/tests/proofs/*.c --function $$proof \
	    --unwind 24 --unwinding-assertions --bounds-check --pointer-check --pointer-overflow-check \
	    --signed-overflow-check --unsigned-overflow-check --malloc-may-fail --malloc-fail-null \
	    --drop-unused-functions >build/proofs/$$proof.log 2>&1 \
	  && echo "$$proof: $$(grep ' failed' build/proofs/$$proof.log)" \
	  || { grep -E 'FAIL|rror' build/proofs/$$proof.log; exit 1; }; done
