# `make bench PARTS='transcripts traces'` runs only those parts. The inputs take about 3 GB.

.PHONY: bench
bench: all
	@.ci/install bench
	@python3 bench/run.py --build $(BUILD) $(PARTS)
	@$(if $(PARTS),,PATH="$(abspath $(BUILD))/bin:$$PATH" bench/formats)
	@$(if $(PARTS),,bench/audit $(BUILD))
