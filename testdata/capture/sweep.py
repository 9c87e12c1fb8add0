"""Usage: sweep.py LIBRARY VARIABLE GROWTH MARK COMMAND...

Fails one allocation or write of COMMAND, which records one call of `echo` into `runs`. The next
fault is GROWTH times as far in, or the very next if that is further. Each time the command must
work, or say why not and exit 2. It must leave no process with MARK in its command line, and no run
that passes for whole when it is not.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

library, variable, growth, mark, *command = sys.argv[1:]
struck = Path("struck").absolute()


def is_server(path: Path) -> bool:
    try:
        words = path.read_bytes().split(b"\0")
    except OSError:
        return False
    return mark.encode() in words and library.encode() not in words


def servers_end() -> bool:
    for _ in range(3000):
        if not any(map(is_server, Path("/proc").glob("[0-9]*/cmdline"))):
            return True
        time.sleep(0.01)
    return False


def is_whole(run: Path) -> bool:
    lines = subprocess.run(["mcpsift", "steps", run], capture_output=True).stdout.splitlines()
    steps = list(map(json.loads, lines))
    return (any(step.get("tool") == "echo" and step.get("outcome") == "ok" for step in steps)
            and not any(step["type"] == "gap" for step in steps))


def claims_to_be_whole(manifest: Path) -> bool:
    fields = json.loads(manifest.read_text() or "{}")
    return (fields.get("complete", False) and "stopped" not in fields.get("capture", {})
            and "problem" not in fields.get("ending", {}))


def fault_in(done: subprocess.CompletedProcess[bytes]) -> str | None:
    manifests = list(Path("runs").rglob("manifest.json"))
    claimed = [manifest.parent for manifest in manifests if claims_to_be_whole(manifest)]

    if not servers_end():
        return "the server runs on"
    if not all(map(is_whole, claimed)):
        return "a broken run passes for whole"
    if done.returncode == 0:
        return None if claimed else "it succeeded with no whole run"

    # The library also fails writes to a pipe, which no full disk does.
    if any("closed its input" in manifest.read_text() for manifest in manifests):
        return None
    return None if done.returncode == 2 and done.stderr else "no clear error"


number, wrong, refused = 1, 0, 0
while True:
    struck.unlink(missing_ok=True)
    shutil.rmtree("runs", ignore_errors=True)
    faulty = {"LD_PRELOAD": library, variable: str(number), "FAULT_MARK": str(struck)}
    done = subprocess.run(command, env=os.environ | faulty, capture_output=True, timeout=120)

    refused += done.returncode == 2
    if fault := fault_in(done):
        print(f"{variable}={number}: {fault}: status {done.returncode}: {done.stderr[:200]!r}")
        wrong += 1
    if not struck.exists():
        break
    number = max(number + 1, int(number * float(growth)))

print(f"{refused} refusals up to {variable}={number}")
sys.exit(wrong > 0 or refused == 0 or done.returncode != 0)
