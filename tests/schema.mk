# The validator as a program for other tests, and its measurement against the public test suite:
# `make test-schema-suite SUITE=DIR`, with a checkout of json-schema-org/JSON-Schema-Test-Suite.

$(BUILD)/tests/validate: $(call objects,tests/tools/validate.c) $(BUILD)/libmcpsift.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBRARIES)

.PHONY: test-schema-suite
test-programs: $(BUILD)/tests/validate

test-schema-suite: $(BUILD)/tests/validate
	@tests/optional/schema_suite.py $< $(or $(SUITE),$(error Give the suite's directory as SUITE=DIR))
