# Capture against the official MCP servers and client. It installs them from npm.

.PHONY: test-servers
test-servers: all
	@tests/optional/servers/install $(BUILD)/servers
	@SERVERS=$(abspath $(BUILD)/servers) tests/support/run-all $(BUILD)/bin tests/optional/servers.sh
