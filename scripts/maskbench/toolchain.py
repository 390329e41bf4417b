"""A build of MaskPass, the programs in it, and a cache of what they produce."""

import functools
import hashlib
import os
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import ROOT, BenchError

Argument = str | Path


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: str
    stderr: str
    cpu_seconds: float
    peak_mib: int


def run(
    command: Sequence[Argument], check: bool = True, most_seconds: int | None = None
) -> Finished:
    """After `most_seconds` of CPU time, a signal ends it."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            process = subprocess.Popen(command, stdout=out, stderr=err)
        except OSError as error:
            raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error
        if most_seconds:
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (most_seconds,) * 2)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        stdout, stderr = (f.read().decode(errors="replace") for f in (out, err))
    if check and process.returncode:
        raise BenchError(f"{Path(command[0]).name} failed:\n{stderr.strip()}")
    seconds = usage.ru_utime + usage.ru_stime
    return Finished(process.returncode, stdout, stderr, seconds, usage.ru_maxrss >> 10)


@functools.cache
def digest_of(path: Path) -> str:
    """Of a file, or of the files in a folder."""
    if path.is_dir():
        return digest(file for file in sorted(path.iterdir()) if file.is_file())
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError as error:
        raise BenchError(f"cannot read {path}: {error.strerror}") from error


def digest(parts: Iterable[Argument]) -> str:
    """Paths count by their contents, and strings as they are."""
    texts = (digest_of(part) if isinstance(part, Path) else part for part in parts)
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:24]


def set_up(purpose: str, *targets: str) -> Path:
    """Installs what is missing, builds the targets and returns the build folder."""
    command = [str(ROOT / "scripts" / "setup"), purpose, *targets]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        raise BenchError("the build failed")
    return Path(done.stdout.rstrip("\n"))


class Toolchain:
    def __init__(self, build: Path, meter: Path | None = None) -> None:
        self.build = build.resolve()
        self.plugin = self.build / "libMaskPass.so"
        self.meter = meter.resolve() if meter else self.tool("mask-sim")
        self.clang = self.llvm("clang")
        if not self.plugin.is_file():
            raise BenchError(
                f"{build} holds no libMaskPass.so; run scripts/setup build"
            )

        # What another plugin produced is of no more use.
        caches = self.build / "bench-cache"
        self.cache = caches / digest([self.plugin])
        self.cache.mkdir(parents=True, exist_ok=True)
        for other in caches.iterdir():
            if other != self.cache:
                shutil.rmtree(other, ignore_errors=True)

    def tool(self, name: str) -> Path:
        return self.build / "bin" / name

    def llvm(self, name: str) -> Path:
        return self.build / "llvm-bin" / name

    def cached(self, key: Iterable[Argument], make: Callable[[Path], object]) -> Path:
        """The folder that `make` fills, which it does once for each key."""
        folder = self.cache / digest(key)
        if not folder.is_dir():
            draft = Path(tempfile.mkdtemp(dir=self.cache))
            try:
                make(draft)
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():  # Else another job was quicker.
                    raise
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        return folder
