# `make bench PARTS='traces transcripts'` runs only those parts. The inputs take about 1.5 GB.

.PHONY: bench bench-audit
bench: all
	@.ci/install bench
	@python3 -B bench/run.py --build $(BUILD) $(PARTS)

bench-audit: all
	@bench/audit $(BUILD)
