"""Usage: sweep.py LIBRARY VARIABLE MOST COMMAND...

Fails each allocation or write of COMMAND in turn, or MOST of them spread evenly. Each time it must
give its usual output and status, or else a message and status 2. If it writes the file `kept`, that
must be either whole or as it was. If it makes the directory `made`, that must be whole or absent.
With OR_A_GAP in the environment, one more gap than usual will do as well.
"""
import os
import shutil
import subprocess
import sys
from pathlib import Path

AS_IT_WAS = b"{}"

library, variable, most, *command = sys.argv[1:]
mark, kept, made = Path("mark"), Path("kept"), Path("made")


def attempt(number):
    mark.unlink(missing_ok=True)
    kept.write_bytes(AS_IT_WAS)
    shutil.rmtree(made, ignore_errors=True)
    faulty = {**os.environ, "LD_PRELOAD": library, variable: str(number), "FAULT_MARK": str(mark)}
    done = subprocess.run(command, env=faulty, capture_output=True, timeout=60, check=False)
    return done, (kept.read_bytes(), {path.name: path.read_bytes() for path in made.glob("*")})


def count_faults():
    low, high = 0, 1
    while attempt(high) and mark.exists():
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if attempt(middle) and mark.exists() else (low, middle)
    return low


usual, usual_file = attempt(0)
total = count_faults()
assert total > 0 and usual.returncode != 2, usual.stderr

wrong = 0
for number in range(1, total + 1, -(-total // int(most))):
    done, file = attempt(number)
    refused = done.returncode == 2 and done.stderr and file in ((AS_IT_WAS, {}), usual_file)
    admitted = "OR_A_GAP" in os.environ and done.stdout.count(b'"gap"') > usual.stdout.count(b'"gap"')
    if not refused and not admitted and (done.returncode, done.stdout, file) != (usual.returncode, usual.stdout, usual_file):
        print(f"{variable}={number} of {total}: status {done.returncode}: {done.stderr[:200]}")
        wrong += 1
sys.exit(wrong > 0)
