# Optional tests of the HTML and SARIF reports. On Debian they install what they need.

BROWSER := $(abspath $(BUILD))/browser
SARIF_SCHEMA ?= $(BUILD)/sarif-schema-2.1.0.json
SARIF_PYTHON ?= /usr/bin/python3
APT_INSTALL = $(if $(filter 0,$(shell id -u)),,sudo) sh -c 'apt-get update && apt-get install -y "$$@"' apt

.PHONY: test-browser test-sarif

test-browser: all
	command -v $${CHROMIUM:-chromium} || $(APT_INSTALL) chromium
	command -v npm || $(APT_INSTALL) npm
	test -d $(BROWSER)/node_modules || npm install --silent --prefix $(BROWSER) playwright-core@1
	PATH=$(abspath $(BUILD))/bin:$$PATH NODE_PATH=$(BROWSER)/node_modules SHOTS=$(BROWSER) \
		node tests/optional/browser.mjs

$(BUILD)/sarif-schema-2.1.0.json:
	curl --fail --location --create-dirs --output $@ \
		https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json

test-sarif: all $(SARIF_SCHEMA)
	$(SARIF_PYTHON) -c 'import jsonschema, rfc3987' || $(APT_INSTALL) python3-jsonschema python3-rfc3987
	SARIF_SCHEMA=$(abspath $(SARIF_SCHEMA)) SARIF_PYTHON=$(SARIF_PYTHON) \
		tests/support/run-all $(BUILD)/bin tests/programs/sarif.sh
