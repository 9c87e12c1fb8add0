"""Records published servers in the sandbox, with no network. What is recorded once is kept."""
import itertools
import json
import random
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from generate import Json, line_of, source_text, tool_call

PACKAGES = Path(__file__).with_name("package.json")
FILE_COUNT = 100
FILE_SIZES = {"tiny": (100, 400), "small": (500, 4000), "large": (10_000, 50_000)}


@dataclass(frozen=True)
class Task:
    program: list[str]
    calls: list[tuple[str, Json]]
    runs: int = 3


def reads(chance: random.Random, count: int, **weights: int) -> list[tuple[str, Json]]:
    """Calls for files of those sizes. The server sends each text twice, plain and structured."""
    sizes = chance.choices(list(weights), list(weights.values()), k=count)
    return [("read_text_file", {"path": f"{size}/{chance.randrange(FILE_COUNT)}.ts"}) for size in sizes]


FILESYSTEM = ["mcp-server-filesystem", "."]
ADA = {"name": "Ada", "entityType": "person", "observations": ["wrote a program"]}

# Audits as people make them: a few calls, so that most of a trace is the server's start.
AUDITS = {
    "filesystem": Task(FILESYSTEM, [
        ("list_directory", {"path": "tiny"}),
        ("read_text_file", {"path": "small/1.ts"}),
        ("write_file", {"path": "notes.txt", "content": "hello"}),
        ("search_files", {"path": ".", "pattern": "**/7.ts"}),
    ]),
    "memory": Task(["mcp-server-memory"], [("create_entities", {"entities": [ADA]}), ("read_graph", {})]),
    "everything": Task(["mcp-server-everything"], [
        ("echo", {"message": "hello"}),
        ("get-sum", {"a": 2, "b": 3}),
        ("get-tiny-image", {}),
    ]),
    "git": Task(["git-mcp-server"], [
        ("git_set_working_dir", {"path": "${project}"}),
        ("git_status", {}),
        ("git_log", {}),
    ]),
}

# Long sessions, for their messages.
SESSIONS = {
    "mixed": Task(FILESYSTEM, reads(random.Random(1), 1000, tiny=70, small=25, large=5), runs=1),
    "small": Task(FILESYSTEM, reads(random.Random(2), 1000, tiny=82, small=18), runs=1),
}


def write_project(project: Path) -> None:
    chance = random.Random(1)
    for name, (least, most) in FILE_SIZES.items():
        (project / name).mkdir(parents=True)
        for number in range(FILE_COUNT):
            (project / name / f"{number}.ts").write_text(source_text(chance, chance.randint(least, most)))

    git = ["git", "-C", str(project), "-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Begin", "--no-gpg-sign"]):
        subprocess.run(git + arguments, check=True)


READ_OF_CODE = re.compile(rb"p?read(?:64)?\(\d+<[^>]*/node_modules/")
LONG_BUFFER = re.compile(rb'"((?:\\[0-7]{1,3}|\\.|[^"\\]){32})(?:\\.|[^"\\])+"')


def cut_code(trace: Path) -> bytes:
    """The trace with 32 bytes of each read of installed code, as `strace -s 32` prints it."""
    lines = trace.read_bytes().splitlines(keepends=True)
    in_read: set[bytes] = set()
    for index, line in enumerate(lines):
        thread, _, call = line.split(maxsplit=2)
        if READ_OF_CODE.match(call) or thread in in_read:
            lines[index] = LONG_BUFFER.sub(rb'"\1"...', line, count=1)
            in_read = in_read | {thread} if call.endswith(b"<unfinished ...>\n") else in_read - {thread}
    return b"".join(lines)


def exchange(call: Json, number: int) -> str:
    return tool_call(number, call["tool"], call["arguments"]) + line_of({"id": number, "result": call["result"]})


class Recordings:
    def __init__(self, programs: Path, folder: Path) -> None:
        """Starts afresh if the servers or their tasks have changed."""
        self.mcpsift = programs / "mcpsift"
        self.folder = folder
        recipe = PACKAGES.read_text() + repr((FILE_SIZES, AUDITS, SESSIONS))
        stamp = folder / "recipe"
        if stamp.exists() and stamp.read_text() == recipe:
            return

        shutil.rmtree(folder, ignore_errors=True)
        write_project(folder / "project")
        shutil.copy(PACKAGES, folder)
        subprocess.run(["npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"],
                       stdout=sys.stderr, check=True)
        stamp.write_text(recipe)

    def record(self, name: str, task: Task) -> list[Path]:
        """The run directories. Every call has to succeed, or there would be less to measure."""
        audit, unchecked = self.folder / name, self.folder / "unchecked"
        if not audit.exists():
            print(f"bench: recording {name}", file=sys.stderr)
            shutil.rmtree(unchecked, ignore_errors=True)
            task_file = self.folder / f"{name}.json"
            task_file.write_text(json.dumps({"steps": [{"call": tool, "arguments": given} for tool, given in task.calls]}))
            program, *arguments = task.program
            done = subprocess.run(
                [self.mcpsift, "audit", "-o", unchecked, "-n", str(task.runs), "--settle", "0", "--task", task_file,
                 "--project", self.folder / "project", "--env", "MEMORY_FILE_PATH=/tmp/memory.jsonl",
                 "--", self.folder / "node_modules/.bin" / program, *arguments],
                capture_output=True, text=True, check=False)
            succeeded = len(self.successes(unchecked))
            if succeeded != task.runs * len(task.calls):
                sys.exit(f"bench: {succeeded} calls to {name} succeeded\n{done.stdout}{done.stderr}")
            unchecked.rename(audit)
        return sorted(audit.glob("run*"))

    def successes(self, recording: Path) -> list[Json]:
        steps = subprocess.run([self.mcpsift, "steps", recording], capture_output=True, check=False).stdout
        return [step for step in map(json.loads, steps.splitlines()) if step.get("outcome") == "ok" and "tool" in step]

    def audits(self) -> dict[str, list[Path]]:
        return {name: self.record(name, task) for name, task in AUDITS.items()}

    def with_code_cut(self, run: Path) -> Path:
        copy = self.folder / "cut" / run.relative_to(self.folder)
        shutil.copytree(run, copy, dirs_exist_ok=True)
        (copy / "trace.strace").write_bytes(cut_code(run / "trace.strace"))
        return copy

    def transcript(self, name: str, megabytes: int) -> tuple[Path, int]:
        """The tool calls of a session as JSON-RPC, repeated to that size, and how many they are."""
        calls = itertools.cycle(self.successes(self.record(name, SESSIONS[name])[0]))
        path = self.folder / f"{name}.jsonl"
        count = 0
        with path.open("wb") as out:
            while out.tell() < megabytes * 1e6:
                count += 1
                out.write(exchange(next(calls), count).encode())
        return path, count
