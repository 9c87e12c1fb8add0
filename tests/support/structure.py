"""Usage: structure.py circles|tags ROOT

Prints each set of modules under ROOT whose includes form a circle, or each struct, union or enum
tag that is defined more than once. A module is a header together with the source of its name.
"""
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'^#include "(.+)\.h"', re.MULTILINE)
DEFINITION = re.compile(r"\b(?:struct|union|enum) (\w+) \{")


def sources(root: Path) -> Iterator[tuple[Path, str]]:
    """The name that an include would give each file, and its text."""
    for top in (root / "include", root / "lib"):
        for path in sorted(top.rglob("*.[ch]")):
            yield path.relative_to(top), path.read_text()


def includes_of_modules(root: Path) -> dict[str, set[str]]:
    includes: dict[str, set[str]] = defaultdict(set)
    for path, text in sources(root):
        headers = INCLUDE.findall(text)
        # The first include of a source is its own header, which may be in include/.
        is_own = path.suffix == ".c" and headers and Path(headers[0]).name == path.stem
        module = headers[0] if is_own else str(path.with_suffix(""))
        includes[module] |= set(headers) - {module}
    return dict(includes)


def reachable(start: str, includes: dict[str, set[str]]) -> set[str]:
    found: set[str] = set()
    waiting = [start]
    while waiting:
        new = includes.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return found


def circles(root: Path) -> set[str]:
    includes = includes_of_modules(root)
    reach = {module: reachable(module, includes) for module in includes}
    return {
        " ".join(sorted(other for other in reached if module in reach.get(other, ())))
        for module, reached in reach.items()
        if module in reached
    }


def tags(root: Path) -> set[str]:
    places = defaultdict(set)
    for path, text in sources(root):
        for tag in DEFINITION.findall(text):
            places[tag].add(str(path))
    return {f"{tag}: {' '.join(sorted(paths))}" for tag, paths in places.items() if len(paths) > 1}


if __name__ == "__main__":
    check = {"circles": circles, "tags": tags}[sys.argv[1]]
    for line in sorted(check(Path(sys.argv[2]))):
        print(line)
