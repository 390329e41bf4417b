"""clang-tidy in parallel, remembering clean verdicts by the content of all inputs.

Paths are relative to the project's root, which is the working directory.
"""

import hashlib
import json
import os
import shlex
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"
COMPILER = "clang-19"

# C is code for the chip, which the host's compilation database does not list.
FIRMWARE_FLAGS = [
    "--target=thumbv7em-none-eabi",
    "-mcpu=cortex-m4",
    "-ffreestanding",
    "-Wall",
    "-Iinclude",
]


def host_flags(build: Path) -> dict[Path, list[str]]:
    """The flags that change the meaning of each source, the same in every clone."""
    root = str(Path.cwd())
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = iter(shlex.split(entry["command"])[1:])
        kept = []
        for word in words:
            if word == "-isystem":
                kept += [word, next(words)]
            elif word.startswith(("-D", "-I", "-W", "-std", "-fno-", "-fexceptions")):
                kept.append(word)
        source = Path(os.path.relpath(Path(entry["file"]).resolve(), root))
        flags[source] = [word.replace(root, ".") for word in kept]
    return flags


def firmware_flags(source: Path) -> list[str]:
    """The default flags, and those of each compile_flags.txt above the source."""
    flags = [*FIRMWARE_FLAGS]
    for folder in reversed(source.parents):
        if (extra := folder / "compile_flags.txt").exists():
            flags += [
                f"-I{folder / flag[2:]}" if flag.startswith("-I") else flag
                for flag in extra.read_text().split()
            ]
    return flags


def fingerprint(source: Path, flags: Sequence[str], version: bytes) -> str:
    command = [COMPILER, "-MM", "-MG", "-MT", "target", *flags, str(source)]
    rule = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    inputs = [Path(word) for word in shlex.split(rule.replace("\\\n", " "))[1:]]
    inputs += [source, *(folder / ".clang-tidy" for folder in source.parents)]
    digest = hashlib.sha256(version + repr(flags).encode())
    for path in inputs:
        if path.is_file():
            digest.update(bytes(path) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def run(files: Sequence[Path], build: Path, cache: Path) -> bool:
    """Checks the sources among the files; headers are checked through them."""
    # C under test/ is input for the compiler, much of it wrong on purpose.
    jobs = {
        path: firmware_flags(path)
        for path in files
        if path.suffix == ".c" and path.parts[0] != "test"
    }
    jobs |= {path: flags for path, flags in host_flags(build).items() if path in files}
    version = subprocess.check_output([TIDY, "--version"])
    cache.mkdir(parents=True, exist_ok=True)

    def check(source: Path) -> bool:
        verdict = cache / fingerprint(source, jobs[source], version)
        if verdict.exists():
            return True
        command = [TIDY, "--quiet", str(source), "--", *jobs[source]]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout or result.stderr, end="", flush=True)
            return False
        verdict.touch()
        return True

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(check, jobs)))
