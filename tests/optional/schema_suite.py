#!/usr/bin/env python3
"""Measure the validator against the required cases of the JSON-Schema-Test-Suite.

A group is left out if it needs a document other than its own schema. That is decided here, from
the schema alone, and each such group is printed. An undecided answer counts as wrong.
"""
import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag, urljoin

DRAFTS = {"draft2020-12": [], "draft7": ["--draft-07"]}
DIALECTS = {"https://json-schema.org/draft/2020-12/schema", "http://json-schema.org/draft-07/schema"}
TARGET = 0.99


def resolve(base: str, reference: str) -> str:
    return base if reference.startswith("#") else urldefrag(urljoin(base, reference)).url


def addresses(schema: Any, base: str) -> Iterator[tuple[str, str]]:
    """Yield ("has", URI) for each resource in the schema and ("needs", URI) for each reference."""
    if isinstance(schema, list):
        for item in schema:
            yield from addresses(item, base)
    if not isinstance(schema, dict):
        return
    if isinstance(schema.get("$id"), str):
        base = resolve(base, schema["$id"])
        yield "has", base
    if isinstance(schema.get("$schema"), str) and schema["$schema"].rstrip("#") not in DIALECTS:
        yield "needs", schema["$schema"]
    for keyword, value in schema.items():
        if keyword in ("$ref", "$dynamicRef") and isinstance(value, str):
            yield "needs", resolve(base, value)
        elif keyword not in ("const", "enum"):
            yield from addresses(value, base)


def is_remote(schema: Any) -> bool:
    found = list(addresses(schema, ""))
    local = {""} | {uri for kind, uri in found if kind == "has"}
    return any(uri not in local for _, uri in found)


def answers(command: list[str], group: dict[str, Any], scratch: Path) -> list[str]:
    (scratch / "schema").write_text(json.dumps(group["schema"]))
    (scratch / "values").write_text("".join(json.dumps(test["data"]) + "\n" for test in group["tests"]))
    done = subprocess.run([*command, "schema", "values"], cwd=scratch, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        return ["crashed"] * len(group["tests"])
    faults = dict(re.findall(r"^values:(\d+): (\w+)", done.stdout, re.MULTILINE))
    return [faults.get(str(line), "valid") for line in range(1, len(group["tests"]) + 1)]


def measure(command: list[str], folder: Path, scratch: Path) -> bool:
    right = total = remote = misjudged_remote = 0
    for path in sorted(folder.glob("*.json")):
        for group in json.loads(path.read_text()):
            name = f"{folder.name}/{path.name}: {group['description']}"
            wanted = ["valid" if test["valid"] else "invalid" for test in group["tests"]]
            given = answers(command, group, scratch)
            if is_remote(group["schema"]):
                print(f"remote  {name}")
                remote += len(wanted)
                misjudged_remote += sum(got not in (want, "undecided") for want, got in zip(wanted, given))
                continue
            for test, want, got in zip(group["tests"], wanted, given):
                total, right = total + 1, right + (want == got)
                if want != got:
                    print(f"WRONG   {name}: {test['description']}: {got}")
    print(f"{folder.name}: {right} of {total} right; {remote} remote cases left out, {misjudged_remote} of them misjudged")
    return total > 0 and right >= TARGET * total and not misjudged_remote


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("validate", type=Path, help="the program built from tests/tools/validate.c")
    parser.add_argument("suite", type=Path, help="a checkout of the suite")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        passed = [measure([str(options.validate.resolve()), *flags], options.suite / "tests" / draft, Path(scratch))
                  for draft, flags in DRAFTS.items()]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
