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

# The fuzzers that need the capture archive.
$(BUILD)/fuzzers/capture $(BUILD)/fuzzers/stand_in: $(BUILD)/fuzzers/%: \
		$(call objects,tests/fuzz/%.c) $(BUILD)/libcapture.a $(BUILD)/libmcpsift.a
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES) $(NETWORK_LIBRARIES)
