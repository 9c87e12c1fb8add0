# The parts of the docs whose tests install something: the blocks that need npm, and the workflow.

.PHONY: test-docs test-workflow
test-docs: all
	@WITH=npm PATH="$(abspath $(BUILD)/bin):$$PATH" tests/programs/docs.sh

test-workflow:
	@tests/optional/workflow.sh
