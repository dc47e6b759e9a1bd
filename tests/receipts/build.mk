# The program with which the tests check receipts a second time, by other people's libraries.

build/receipts/second-opinion: $(wildcard tests/receipts/second-opinion/*)
	@command -v go >/dev/null || { echo "make test needs Go 1.25 or later"; exit 1; }
	$(call step,GO,$@) cd tests/receipts/second-opinion && go build -buildvcs=false -o $(abspath $@) .
