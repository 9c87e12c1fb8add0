"""Runs commands for their CPU time and memory, and prints the rows of Markdown tables."""
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def seconds_of(command: Command) -> float:
    """User and system time. mcpsift's statuses 1 and 3 are results, and no failures."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1, 3):
        sys.exit(f"bench: status {child.returncode} from {' '.join(map(str, command))[:200]}")
    return usage.ru_utime + usage.ru_stime


def least_seconds(tries: int, *works: Sequence[Command]) -> list[float]:
    """For each list of commands, the least of several tries, since other work only ever adds.

    The lists take turns, so that a busy spell hits them all alike.
    """
    rounds = [[sum(map(seconds_of, work)) for work in works] for _ in range(tries)]
    return [min(times) for times in zip(*rounds)]


def cost_of(command: Command) -> Cost:
    """GNU time reads the peak memory, since a child of this process would inherit Python's."""
    with tempfile.NamedTemporaryFile("r") as peak:
        seconds = seconds_of(["time", "--quiet", "--format=%M", "--output", peak.name, *command])
        return Cost(seconds, int(peak.read()) / 1024)


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_headings(*headings: str) -> None:
    print()
    print_row(*headings)
    print("|---" * len(headings) + "|")


def against(value: float, target: float) -> str:
    return f"{target:g}" if value <= target else f"{target:g}, missed"
