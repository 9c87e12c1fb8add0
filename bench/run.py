"""Measures mcpsift beside its peers, and prints the tables of docs/performance.md."""
import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from measure import Command, against, cost_of, least_seconds, print_headings, print_row
from recordings import Recordings

ROOT = Path(__file__).resolve().parent.parent

TIMES_GAWK = {"report": 2.5, "check": 3.5, "diff": 4}
TRANSCRIPT_MEGABYTES = 50
GROWTH_TARGET = 12
MEMORY_TARGET = 64

FORMAT_ROUNDS = 1500
FORMAT_SAMPLES = """envelope.jsonl prefixed.log claude-desktop.log vscode.log claude-code.jsonl codex.jsonl har.har
    sse.txt otlp.json kavach.json auditable.jsonl auditd.log agentsight.jsonl""".split()

# Pairs requests with replies and hashes both payloads as they are, which is less than `steps` does.
PAIRING_QUERY = """
COPY (
  WITH messages AS MATERIALIZED (
    SELECT * FROM read_json('{path}', format = 'newline_delimited',
      columns = {{id: 'JSON', method: 'VARCHAR', params: 'JSON', result: 'JSON'}}))
  SELECT request.id, request.params ->> 'name' AS tool,
         request.params -> 'arguments' AS arguments,
         sha256((request.params -> 'arguments')::VARCHAR) AS arguments_digest,
         reply.result, sha256(reply.result::VARCHAR) AS result_digest
  FROM messages request JOIN messages reply ON request.id = reply.id AND reply.method IS NULL
  WHERE request.method = 'tools/call'
) TO '/dev/null' (FORMAT json, USE_TMP_FILE false)
"""


@dataclass
class Bench:
    build: Path
    tries: int

    @cached_property
    def recordings(self) -> Recordings:
        return Recordings(self.build / "bin", self.build / "bench/recorded")

    def tool(self, name: str, *arguments: str | Path) -> Command:
        return [self.build / "bin" / f"mcpsift-{name}", *arguments]

    def generated(self, generator: Path, kind: str, amount: int) -> Path:
        path = self.build / "bench" / f"{amount}-{kind}"
        if not path.exists() or path.stat().st_mtime < generator.stat().st_mtime:
            unfinished = path.with_name("unfinished")
            path.parent.mkdir(parents=True, exist_ok=True)
            with unfinished.open("wb") as out:
                subprocess.run([generator, kind, str(amount)], stdout=out, check=True)
            unfinished.rename(path)
        return path

    def peer(self, name: str) -> tuple[str, str] | None:
        """Its path and version. It comes from conda-forge if micromamba is there, and otherwise from PATH."""
        prefix = self.build / "peers"
        if not prefix.exists() and shutil.which("micromamba"):
            subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "jq=1.8", "duckdb-cli"],
                           stdout=subprocess.DEVNULL, check=True)
        path = shutil.which(name, path=f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}")
        if not path:
            print(f"bench: {name} is not installed, so its rows are left out", file=sys.stderr)
            return None
        version = subprocess.run([path, "--version"], capture_output=True, text=True, check=True).stdout
        return path, version.split()[0].removeprefix(f"{name}-").removeprefix("v")


def megabytes_of(*paths: Path) -> float:
    return sum(path.stat().st_size for path in paths) / 1e6


def print_traces(bench: Bench, heading: str, audits: dict[str, list[Path]]) -> None:
    totals = [0.0] * (1 + len(TIMES_GAWK))

    print_headings(heading, "Size", "gawk", *(f"`{tool}`" for tool in TIMES_GAWK))
    for name, runs in audits.items():
        logs = [run / "trace.strace" for run in runs]
        works = [["gawk", "{n+=NF} END {print n}", *logs], *(bench.tool(tool, *runs) for tool in TIMES_GAWK)]
        gawk, *ours = seconds = least_seconds(bench.tries, *([work] for work in works))
        totals = [total + part for total, part in zip(totals, seconds)]
        print_row(name, f"{megabytes_of(*logs):.1f} MB", f"{gawk * 1000:.0f} ms", *(f"{one / gawk:.2f}" for one in ours))

    ratios = [one / totals[0] for one in totals[1:]]
    print_row("All", "", f"{totals[0] * 1000:.0f} ms", *(f"{ratio:.2f}" for ratio in ratios))
    print_row("Target", "", "", *map(against, ratios, TIMES_GAWK.values()))


def traces(bench: Bench) -> None:
    audits = bench.recordings.audits()
    print_traces(bench, "As recorded", audits)
    print_traces(bench, "With code cut", {name: [*map(bench.recordings.with_code_cut, runs)] for name, runs in audits.items()})


def transcripts(bench: Bench) -> None:
    jq, duckdb = bench.peer("jq"), bench.peer("duckdb")

    print_headings("`steps` on", "Against", "Ratio", "Target")
    for name in ("mixed", "small"):
        path, calls = bench.recordings.transcript(name, TRANSCRIPT_MEGABYTES)
        peers: list[tuple[str, Command, float]] = [("`openssl dgst -sha256`", ["openssl", "dgst", "-sha256", path], 3)]
        if jq:
            peers.append((f"`jq -cS .` ({jq[1]})", [jq[0], "-cS", ".", path], 0.1))
        if duckdb and name == "mixed":
            peers.append((f"DuckDB {duckdb[1]}, pairing and hashing", [duckdb[0], "-c", PAIRING_QUERY.format(path=path)], 0.2))

        ours, *theirs = least_seconds(bench.tries, [bench.tool("steps", path)], *([peer[1]] for peer in peers))
        work = f"{megabytes_of(path):.0f} MB at {megabytes_of(path) * 1000 / calls:.1f} KB a call ({ours:.2f} s)"
        for (peer, _, target), seconds in zip(peers, theirs):
            print_row(work, peer, f"{ours / seconds:#.3g}", against(ours / seconds, target))
            work = "The same"


def print_growth(work: str, small: Command, large: Command, memory_target: int | None = MEMORY_TARGET) -> None:
    less, more = cost_of(small), cost_of(large)
    times = more.seconds / less.seconds
    print_row(work, f"{times:.1f}", against(times, GROWTH_TARGET), f"{less.megabytes:.0f} MB", f"{more.megabytes:.0f} MB",
              against(more.megabytes, memory_target) if memory_target else "")


def growth(bench: Bench) -> None:
    def inputs(kind: str, amount: int) -> list[Path]:
        return [bench.generated(ROOT / "bench/generate.py", kind, size) for size in (amount, 10 * amount)]

    print_headings("Ten times as much", "Time", "Target", "Peak", "Then", "Target")
    for kind in ("transcript", "strace"):
        for tool in ("steps", "effects", "redact", "check", "report"):
            print_growth(f"`{tool}` on 30 MB of {kind}", *(bench.tool(tool, path) for path in inputs(kind, 30)))

    few, many = inputs("calls", 30_000)
    print_growth("`check` on 30,000 calls", bench.tool("check", few), bench.tool("check", many))
    print_growth("`graph` on 30,000 calls", bench.tool("graph", few), bench.tool("graph", many), memory_target=None)

    sides = zip(inputs("calls", 10_000), inputs("other-calls", 10_000))
    print_growth("`diff --vs` of 10,000 differing calls", *(bench.tool("diff", left, "--vs", right) for left, right in sides),
                 memory_target=200)

    run = bench.recordings.audits()["filesystem"][0]
    print_growth("`diff` of 10 recorded runs", bench.tool("diff", *[run] * 10), bench.tool("diff", *[run] * 100))


def formats(bench: Bench) -> None:
    print_headings(f"`steps` on {3 * FORMAT_ROUNDS:,} calls, and ten times as many", "Time", "Target", "Peak", "Then", "Target")
    for sample in FORMAT_SAMPLES:
        paths = [bench.generated(ROOT / "testdata/formats/generate", sample, rounds)
                 for rounds in (FORMAT_ROUNDS, 10 * FORMAT_ROUNDS)]

        # A document on one line is the harder case for memory.
        if sample.endswith((".json", ".har")):
            for path in paths:
                path.write_bytes(path.read_bytes().replace(b"\n", b""))
        print_growth(sample, *(bench.tool("steps", "--pid", "700", path) for path in paths))


PARTS: dict[str, Callable[[Bench], None]] = {part.__name__: part for part in (traces, transcripts, growth, formats)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="any of: " + " ".join(PARTS))
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--tries", type=int, default=5)
    options = parser.parse_args()
    bench = Bench(options.build.resolve(), options.tries)

    for name in set(options.parts) - set(PARTS):
        parser.error(f"no part is called {name}")
    for name in options.parts or PARTS:
        PARTS[name](bench)


if __name__ == "__main__":
    main()
