"""Run the marked code blocks of a Markdown file, in order, in one shell.

usage: run_blocks.py FILE [npm]

A block runs if the line before it is `<!-- test -->`, or `<!-- test: npm -->` when `npm` is given.
An `sh` block must succeed, or with `<!-- test: status N -->` end with that status. In a `console`
block, commands begin with `$ ` and may exit 0, 1 or 3, and each other line must be in the command's
output, where `...` stands for anything. `<!-- test: file NAME -->` saves a block under that name.
"""
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

BLOCK = re.compile(r"^<!-- test(?:: (.*?))? -->\n```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)

# A command, the statuses that it may end with, and the lines that it must print.
Check = tuple[str, list[int], list[str]]


def checks(text: str, with_npm: bool) -> Iterator[Check]:
    for mark, language, body in BLOCK.findall(text):
        status = re.search(r"status (\d)", mark)
        name = re.search(r"file (\S+)", mark)
        if "npm" in mark and not with_npm:
            continue
        if name:
            yield f"printf %s {shlex.quote(body)} >{name[1]}", [0], []
        elif language == "console":
            parts = COMMAND.split(body)[1:]
            for command, output in zip(parts[::2], parts[1::2]):
                yield command, [0, 1, 3], [line for line in output.splitlines() if line.strip()]
        else:
            commands = [line for line in body.replace("\\\n", " ").splitlines() if line.strip()]
            yield from ((command, [0], []) for command in commands[:-1])
            yield commands[-1], [int(status[1]) if status else 0], []


def is_in(line: str, output: str) -> bool:
    pieces = (re.escape(" ".join(piece.split())) for piece in line.split("..."))
    return re.search(".*".join(pieces), re.sub(r"[ \t]+", " ", output)) is not None


def main() -> int:
    todo = list(checks(Path(sys.argv[1]).read_text(encoding="utf-8"), "npm" in sys.argv[2:]))
    logs = Path(".logs").resolve()
    logs.mkdir(exist_ok=True)
    script = "".join(f"{{ {command}\n}} >{logs}/{number} 2>&1; echo $? >{logs}/{number}.status\n"
                     for number, (command, _, _) in enumerate(todo))
    subprocess.run(["bash", "-c", script], stdin=subprocess.DEVNULL, check=True)

    failed = False
    for number, (command, statuses, lines) in enumerate(todo):
        output = (logs / str(number)).read_text(errors="replace")
        status = int((logs / f"{number}.status").read_text())
        faults = [f"exit {status}"] * (status not in statuses)
        faults += [f"not printed: {line}" for line in lines if not is_in(line, output)]
        if faults:
            failed = True
            print(f"{sys.argv[1]}: {command}", *faults, output, sep="\n")
    print(f"{sys.argv[1]}: {len(todo)} commands")
    return int(failed)


sys.exit(main())
