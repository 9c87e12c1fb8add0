"""Measures mcpsift beside its peers and prints ratios. docs/performance.md explains the rows."""
import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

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
class Cost:
    cpu: float
    wall: float
    megabytes: float


@dataclass
class Bench:
    build: Path
    repeats: int

    def measure(self, *command: str | Path) -> Cost:
        """The least of several tries, since other work on the machine only ever adds."""
        costs = [run_once([str(word) for word in command]) for _ in range(self.repeats)]
        return Cost(min(c.cpu for c in costs), min(c.wall for c in costs), max(c.megabytes for c in costs))

    def tool(self, name: str, *arguments: str | Path) -> Cost:
        return self.measure(self.build / "bin" / f"mcpsift-{name}", *arguments)

    def input(self, kind: str, amount: int) -> Path:
        generator = ROOT / "bench" / "generate.py"
        path = self.build / "bench" / f"{kind}-{amount}"
        if not path.exists() or path.stat().st_mtime < generator.stat().st_mtime:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.with_suffix(".part").open("wb") as out:
                subprocess.run([sys.executable, generator, kind, str(amount)], stdout=out, check=True)
            path.with_suffix(".part").rename(path)
        return path

    def peer(self, name: str) -> str | None:
        """jq and DuckDB come from conda-forge if micromamba is there, and otherwise from PATH."""
        prefix = self.build / "peers"
        if not prefix.exists() and shutil.which("micromamba"):
            subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "jq=1.8", "duckdb-cli"],
                           stdout=subprocess.DEVNULL, check=False)
        path = shutil.which(name, path=f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}")
        if path:
            version = subprocess.run([path, "--version"], capture_output=True, text=True, check=True).stdout
            origin = "conda-forge" if path.startswith(str(prefix)) else "the system"
            print(f"  ({name} is {version.splitlines()[0].split(',')[0]}, from {origin})")
        else:
            print(f"  ({name} is not installed, so its row is left out)")
        return path


def run_once(command: list[str]) -> Cost:
    # GNU time reads the peak memory, since a child of this process would inherit Python's.
    started = time.perf_counter()
    child = subprocess.Popen(["time", "-qf", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    errors = child.stderr.read().decode() if child.stderr else ""
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1, 3):
        sys.exit(f"{' '.join(command)[:200]} failed: {errors}")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, int(errors.split()[-1]) / 1024)


def row(work: str, value: float, target: float, detail: str = "") -> None:
    print(f"{work:<52}{value:>7.2f}  target {target:<5g} {'met' if value <= target else 'MISSED':<7}{detail}", flush=True)


def ratio(work: str, ours: float, theirs: float, target: float) -> None:
    row(work, ours / theirs, target, f"{ours:.3f} s / {theirs:.3f} s")


def transcripts(bench: Bench) -> None:
    path = bench.input("transcript", 100)
    steps = bench.tool("steps", path)
    if jq := bench.peer("jq"):
        ratio("steps, 100 MB transcript / jq -cS .", steps.cpu, bench.measure(jq, "-cS", ".", path).cpu, 0.1)
    if duckdb := bench.peer("duckdb"):
        ratio("steps / DuckDB pairing and hashing", steps.cpu, bench.measure(duckdb, "-c", PAIRING_QUERY.format(path=path)).cpu, 0.2)
    ratio("steps / openssl dgst -sha256", steps.cpu, bench.measure("openssl", "dgst", "-sha256", path).cpu, 3)


def traces(bench: Bench) -> None:
    for kind in ("strace", "busy-strace"):
        path = bench.input(kind, 100)
        report = bench.tool("report", path)
        ratio(f"report, 100 MB of {kind} / gawk", report.cpu, bench.measure("gawk", "{n+=NF} END {print n}", path).cpu, 1)
        row(f"report, 100 MB of {kind}: peak MB", report.megabytes, 64)


def growth(bench: Bench) -> None:
    tools = {"steps": [], "effects": [], "pick": ["--verdict", "review"], "redact": [], "check": []}
    for kind in ("transcript", "strace"):
        small, large = bench.input(kind, 100), bench.input(kind, 1000)
        for name, options in tools.items():
            cost = bench.tool(name, *options, large)
            ratio(f"{name}, {kind}: 1 GB / 100 MB", cost.cpu, bench.tool(name, *options, small).cpu, 11)
            row(f"{name}, {kind}: peak MB on 1 GB", cost.megabytes, 64)


def calls(bench: Bench) -> None:
    few, many = bench.input("calls", 100_000), bench.input("calls", 1_000_000)
    for name in ("check", "graph"):
        ratio(f"{name}: 1,000,000 calls / 100,000", bench.tool(name, many).cpu, bench.tool(name, few).cpu, 12)


def runs(bench: Bench) -> None:
    path = bench.input("strace", 2)
    ratio("diff: 100 runs / 10 runs", bench.tool("diff", *[path] * 100).cpu, bench.tool("diff", *[path] * 10).cpu, 11)
    differing = bench.tool("diff", bench.input("calls", 100_000), "--vs", bench.input("other-calls", 100_000))
    row("diff --vs, 100,000 differing calls: peak MB", differing.megabytes, 200)


PARTS: dict[str, Callable[[Bench], None]] = {part.__name__: part for part in (transcripts, traces, growth, calls, runs)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="any of: " + " ".join(PARTS))
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    for name in options.parts or PARTS:
        PARTS[name](Bench(options.build.resolve(), options.repeats))


if __name__ == "__main__":
    main()
