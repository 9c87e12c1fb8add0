# Capture against the official MCP servers and client. It installs them from npm.

.PHONY: test-servers
test-servers: all
	@tests/optional/servers/install $(BUILD)/servers
	@SERVERS=$(abspath $(BUILD)/servers) tests/support/run-all $(BUILD)/bin tests/optional/servers.sh

# The official conformance suite, against the client and the fixture. It needs Node 22.
.PHONY: test-conformance
test-conformance: all
	@tests/optional/servers/install $(BUILD)/servers
	@SERVERS=$(abspath $(BUILD)/servers) tests/support/run-all $(BUILD)/bin tests/optional/conformance.sh

# The stand-in against the HTTPS clients of other runtimes, from conda-forge.
CLIENTS ?= $(abspath $(BUILD))/clients
.PHONY: test-clients
test-clients: all
	@[ -e $(CLIENTS) ] || micromamba create -qy -p $(CLIENTS) -c conda-forge \
		go-nocgo deno bun nodejs httpx requests
	@CLIENTS=$(CLIENTS) tests/support/run-all $(BUILD)/bin tests/optional/clients.sh

# An exported profile under the real srt, from npm.
SRT ?= $(abspath $(BUILD))/srt
.PHONY: test-srt
test-srt: all
	@[ -e $(SRT)/tools ] || micromamba create -qy -p $(SRT)/tools -c conda-forge nodejs socat ripgrep
	@[ -e $(SRT)/node_modules ] || PATH=$(SRT)/tools/bin:$$PATH npm install --prefix $(SRT) \
		--ignore-scripts --no-audit --no-fund @anthropic-ai/sandbox-runtime@0.0.84
	@SRT=$(SRT) tests/support/run-all $(BUILD)/bin tests/optional/srt.sh

# The fuzzers that need the capture archive.
$(BUILD)/fuzzers/capture $(BUILD)/fuzzers/stand_in: $(BUILD)/fuzzers/%: \
		$(call objects,tests/fuzz/%.c) $(BUILD)/libcapture.a $(BUILD)/libmcpsift.a
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES) $(NETWORK_LIBRARIES)
