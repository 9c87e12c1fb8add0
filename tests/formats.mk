# The readers against the logs of real clients. It installs them from npm.

PRODUCERS := $(abspath $(BUILD))/producers

.PHONY: test-producers
test-producers: all
	@command -v npm >/dev/null || .ci/install nodejs npm
	@command -v bwrap >/dev/null || .ci/install bubblewrap
	@mkdir -p $(PRODUCERS) && cp tests/optional/producers/* $(PRODUCERS)
	@npm install --silent --prefix $(PRODUCERS) --ignore-scripts --no-audit --no-fund
	@PRODUCERS=$(PRODUCERS) tests/support/run-all $(BUILD)/bin tests/optional/producers.sh
