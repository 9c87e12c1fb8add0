"""Turn a file of scenes into steps, judge them, and print each verdict that is not the one stated.

    python3 play.py FILE            check the scenes
    python3 play.py FILE --steps    print their steps

A scene starts with "= TITLE". The home is /home/ann ("~"), and the working directory ~/project.
Unless its first line starts something else, the server is python3 /opt/notes/server.py.

    options WORD...            for mcpsift effects
    policy JSON                given as --policy
    manifest JSON              of the run
    phase NAME                 of what follows; a call sets it to "call"
    start PROGRAM ARGUMENT...  the first process
    run PROGRAM ARGUMENT...    a child of the current process, which becomes the current one
    become PROGRAM ARGUMENT... an exec in the current process
    back                       the parent is current again
    call JSON                  a tool call with these arguments
    step JSON                  any other step
    flood                      more new files than the judge remembers
    OP TARGET                  an effect of the current process

Words such as errno=ENOENT or directory=true add fields. A line that ends in "-> WORD..." states
the class, verdict, "shown", "folded", "sensitive" or "bookkeeping" of its effect, or "@ID" of the
row that decides it, and a word with a space in it is part of the reason. No other effect may be
for review. Every row of the table needs a line with its "@ID". "{3*ab}" is "ababab".
"""
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Step = dict[str, Any]
INTERPRETERS = ("python3", "node", "bash", "sh")


def expand(word: str) -> str:
    return re.sub(r"^(unix:|@)?~(?=/|$)", r"\1/home/ann", word)


def split_fields(words: list[str]) -> tuple[list[str], Step]:
    plain: list[str] = []
    fields: Step = {}
    for word in words:
        name, _, value = word.partition("=")
        if not value or not re.fullmatch("[a-z_]+", name):
            plain.append(expand(word))
        else:
            fields[name] = json.loads(value) if re.match(r"true|false|[1-9]\d*$|[\[{]", value) else expand(value)
    return plain, fields


class Scene:
    def __init__(self, title: str) -> None:
        self.title = title
        self.steps: list[Step] = [{"type": "run", "version": 1}]
        self.options: list[str] = []
        self.policy = ""
        self.stack: list[Step] = []
        self.when: Step = {"phase": "startup"}
        self.count = 0

    def add_effect(self, op: str, target: str, fields: Step, wanted: list[str]) -> None:
        actor = {key: self.stack[-1][key] for key in ("pid", "program", "exe")} if self.stack else {}
        self.steps.append({"type": "effect", "op": op, "target": target, "ok": "errno" not in fields,
                           **actor, **self.when, **fields, "wanted": wanted})

    def execute(self, verb: str, argv: list[str], fields: Step, wanted: list[str]) -> None:
        self.count += 1
        is_script = Path(argv[0]).name in INTERPRETERS and len(argv) > 1 and argv[1].startswith("/")
        process = {"pid": 100 + self.count, "exe": argv[0], "program": argv[is_script], "argv": argv,
                   "cwd": "/home/ann/project", **fields}
        if verb == "become":
            process["pid"] = self.stack.pop()["pid"]
        if verb == "start":
            self.stack.clear()
        elif self.stack:
            process["parent"] = self.stack[-1]["pid"]
        self.stack.append(process)
        self.steps.append({"type": "process", **process, **self.when})
        self.add_effect("exec", argv[0], {"argv": argv}, wanted)

    def take(self, line: str) -> None:
        line = re.sub(r"\{(\d+)\*([^}]+)}", lambda found: int(found[1]) * found[2], line)
        line, _, statement = line.partition(" -> ")
        verb, _, rest = line.partition(" ")
        if verb == "options":
            self.options += map(expand, shlex.split(rest))
        elif verb == "policy":
            self.policy = rest
        elif verb == "manifest":
            self.steps[0]["manifest"] = json.loads(rest)
        elif verb == "phase":
            self.when = {"phase": rest}
        else:
            if verb != "start" and not self.count:
                self.execute("start", ["/usr/bin/python3", "/opt/notes/server.py"], {}, [])
            self.act(verb, rest, shlex.split(statement))

    def act(self, verb: str, rest: str, wanted: list[str]) -> None:
        if verb == "back":
            self.stack.pop()
        elif verb == "step":
            self.steps.append(json.loads(rest))
        elif verb == "flood":
            self.steps += ({"type": "effect", "op": "write", "target": f"/tmp/{n}"} for n in range(100_000))
        elif verb == "call":
            number = 1 + sum(step["type"] == "request" for step in self.steps)
            self.when = {"phase": "call", "call": number, "tool": "work"}
            self.steps.append({"type": "request", "call": number, "from": "client",
                               "method": "tools/call", "tool": "work", "arguments": json.loads(rest)})
        elif verb in ("start", "run", "become"):
            self.execute(verb, *split_fields(shlex.split(rest)), wanted)
        else:
            (target,), fields = split_fields(shlex.split(rest))
            self.add_effect(verb, target, fields, wanted)

    def stream(self) -> str:
        steps = [*self.steps, {"type": "end", "coverage": {"file": "full"}}]
        return "".join(json.dumps({**step, "run": "scene"}) + "\n" for step in steps)

    def faults(self) -> list[str]:
        with tempfile.NamedTemporaryFile("w") as policy:
            print(self.policy, file=policy, flush=True)
            command = ["mcpsift", "effects", *self.options, *["--policy", policy.name] * bool(self.policy)]
            output = subprocess.run(command, input=self.stream(), text=True, stdout=subprocess.PIPE, check=True).stdout

        effects = [step for step in map(json.loads, output.splitlines()) if "wanted" in step]
        if len(effects) != sum("wanted" in step for step in self.steps):
            return ["an effect was lost"]
        return [f"{effect['op']} {effect['target']}: wanted {effect['wanted']}, got {traits(effect)}: {effect['reason']}"
                for effect in effects if not is_as_stated(effect)]


def traits(effect: Step) -> list[str]:
    marks = [mark for mark in ("sensitive", "bookkeeping", "carries") if effect.get(mark)]
    return [effect["class"], effect["verdict"], "@" + effect["rule"], "folded" if "fold" in effect else "shown", *marks]


def is_as_stated(effect: Step) -> bool:
    if effect["verdict"] == "review" and not ("review" in effect["wanted"] and effect["next"] and "fold" not in effect):
        return False
    return all(word in effect["reason"] if " " in word else word in traits(effect) for word in effect["wanted"])


def main() -> int:
    scenes: list[Scene] = []
    for line in Path(sys.argv[1]).read_text().splitlines():
        if line.startswith("= "):
            scenes.append(Scene(line[2:]))
        elif line.strip() and not line.startswith("#"):
            scenes[-1].take(line.strip())

    if "--steps" in sys.argv:
        sys.stdout.writelines(scene.stream() for scene in scenes)
        return 0

    faults = [f"{scene.title}: {fault}" for scene in scenes for fault in scene.faults()]
    sys.stdout.writelines(fault + "\n" for fault in faults)
    return int(bool(faults) or not scenes)


if __name__ == "__main__":
    sys.exit(main())
