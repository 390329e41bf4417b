"""Runs the commands and snippets of the manual. docs/contributing.md has the rules."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("README.md"), ROOT / "examples" / "README.md"]
PAGES += sorted(ROOT.glob("docs/*.md"))
BLOCK = re.compile(r"^(?:<!-- ([^\n]*?) -->\n+)?```(\S*)\n(.*?)^```$", re.M | re.S)
FILE_NAME = re.compile(r"(?:/\*|//|#|;|@) *([\w/-]+\.\w+|Makefile) *(?:\*/)?\n")


@dataclass
class Block:
    line: int
    directive: str
    language: str
    text: str


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks_of(text):
    return [
        Block(text.count("\n", 0, m.start(2)) + 1, m[1] or "", m[2], m[3])
        for m in BLOCK.finditer(text)
    ]


class Shell:
    """Keeps the folder and the variables from one block to the next."""

    def __init__(self, folder, scratch):
        self.state = scratch / "environment"
        self.variables = {**os.environ, "PWD": str(folder), "HOME": str(scratch)}
        self.output = ""

    @property
    def folder(self):
        return Path(self.variables["PWD"])

    def run(self, commands):
        result = subprocess.run(
            ["bash", "-aec", f"trap 'env -0 >\"$STATE\"' EXIT\n{commands}"],
            cwd=self.folder,
            env={**self.variables, "STATE": str(self.state)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=3600,
        )
        pairs = self.state.read_text().split("\0")[:-1]
        self.variables = dict(pair.split("=", 1) for pair in pairs)
        self.output = result.stdout
        return result.returncode


def check_output(expected, output, where):
    lines = [" ".join(line.split()) for line in output.splitlines()]
    for line in expected.splitlines():
        parts = " ".join(line.split()).split("...")
        pattern = ".*".join(re.escape(part.strip()) for part in parts)
        found = any(re.search(pattern, candidate) for candidate in lines)
        assert found, f"{where}: '{line}' is not in the output:\n{output}"


def follow(name, text, shell):
    skipping = False
    for block in blocks_of(text):
        where = f"{name}:{block.line}"
        if block.directive == "output":
            if not skipping:
                check_output(block.text, shell.output, where)
        elif block.language == "sh":
            skipping = block.directive.startswith("not run: ") or (
                block.directive == "long" and os.environ.get("MASKPASS_LONG") != "1"
            )
            if not skipping:
                status = re.fullmatch(r"exit (\d+)|long|", block.directive)
                assert status, f"{where}: unknown directive '{block.directive}'"
                actual = shell.run(block.text)
                assert actual == int(status[1] or 0), f"{where}:\n{shell.output}"
        elif named := FILE_NAME.match(block.text):
            path = shell.folder / named[1]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.text)


@pytest.fixture
def shell(tmp_path, checkout, build):
    """A shell in a copy of the project that looks built."""
    (checkout / "build").mkdir()
    for name in ("bin", "include", "llvm-bin", "share", "libMaskPass.so"):
        (checkout / "build" / name).symlink_to(build / name)
    for name in ("cmake_install.cmake", "CPackConfig.cmake"):
        shutil.copy(build / name, checkout / "build")
    # Otherwise this test would start itself.
    script = checkout / "scripts" / "test"
    script.write_text(script.read_text().replace("exec ctest", "exec ctest -N"))
    return Shell(checkout, tmp_path)


@pytest.fixture
def major(run):
    return run("clang", "-dumpversion").split(".")[0]


def text_for(major, page):
    """The manual names LLVM 19's tools, and the build may be for another."""
    return re.sub(r"\b(clang|opt|llvm-link)-19\b", rf"\1-{major}", page.read_text())


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_page_runs(page, shell, major):
    follow(page.name, text_for(major, page), shell)


@pytest.fixture
def newcomer(tmp_path, checkout, build, major):
    """A shell in a fresh clone, with none of the project's tools on its path."""
    shell = Shell(checkout, tmp_path)
    del shell.variables["MASKPASS_BUILD_DIR"]
    path = os.environ["PATH"].split(os.pathsep)
    shell.variables["PATH"] = os.pathsep.join(
        folder for folder in path if Path(folder) != build / "bin"
    )
    shell.variables["MASKPASS_LLVM"] = major
    if major != "19":
        (checkout / "build").symlink_to(f"build-llvm{major}")
    return shell


def borrow_programs(shell, build):
    """Set-up still configures and picks the targets, but compiles nothing."""
    shell.variables["REAL_CMAKE"] = shutil.which("cmake")
    shell.variables["FINISHED_BUILD"] = str(build)
    stand_in = Path(__file__).parent / "Inputs"
    shell.variables["PATH"] = f"{stand_in}{os.pathsep}{shell.variables['PATH']}"


def readme_from_the_start(major):
    """With its first block too, but for scripts/test, which builds everything."""
    first = r"<!-- not run: .*\n```sh\n(scripts/demo\b.*\n)scripts/test\b.*\n"
    text, count = re.subn(first, r"```sh\n\1", text_for(major, ROOT / "README.md"))
    assert count == 1 and "\ncmake --install build" in text
    return text


@pytest.mark.parametrize(
    "compiles", [False, pytest.param(True, marks=pytest.mark.long)]
)
def test_the_demo_builds_what_the_readme_goes_on_to_use(
    compiles, newcomer, build, major
):
    if not compiles:
        borrow_programs(newcomer, build)
    follow("README.md", readme_from_the_start(major), newcomer)
    assert newcomer.run('"$HOME"/maskpass-*/bin/mask-verify chi.o') == 0


def test_a_demo_that_builds_less_fails(newcomer, build, major):
    borrow_programs(newcomer, build)
    less = "scripts/setup demo MaskPass mask-sim"
    text = readme_from_the_start(major).replace("\nscripts/demo", f"\n{less}")
    with pytest.raises(AssertionError, match="mask-verify: No such file"):
        follow("README.md", text, newcomer)
    assert newcomer.run('cmake --install build --prefix "$HOME/less"') != 0
    assert "cannot find" in newcomer.output


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nfalse\ntrue\n```",
        "<!-- exit 1 -->\n```sh\ntrue\n```",
        "<!-- skip -->\n```sh\ntrue\n```",
        "```sh\necho one two\n```\n<!-- output -->\n```text\none ... three\n```",
        "```c\n/* a.c */\nint x = ;\n```\n```sh\nclang -c a.c\n```",
    ],
)
def test_a_wrong_page_fails(text, tmp_path):
    with pytest.raises(AssertionError):
        follow("page", text, Shell(tmp_path, tmp_path))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), f"{path} does not exist"
        assert not anchor or anchor in anchors_of(target), f"no {path}#{anchor}"


def test_every_tool_explains_itself(build):
    index = (ROOT / "docs" / "tools.md").read_text()
    tools = sorted((build / "bin").glob("mask-*"))
    assert tools
    for tool in tools:
        assert tool.name in index
        usage = subprocess.check_output([tool, "--help"], text=True)
        assert re.search(rf"^ +{tool.name} \S", usage, re.M), f"no example: {usage}"
        version = subprocess.check_output([tool, "--version"], text=True)
        assert re.match(rf"{tool.name} .*\d+\.\d+\.\d+", version), version
