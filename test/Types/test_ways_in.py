"""However the source reaches the pass, its types do too, or an error names the flag."""

import json
import re
import subprocess

import pytest

M4 = ["--target=thumbv7em-none-eabi", "-mcpu=cortex-m4", "-ffreestanding", "-O2"]
TO_IR = ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"]
FLAG = "add -fplugin=libMaskPass.so to the command that compiles that source"

HEADER = """\
#include <maskpass/mask.h>
struct state { uint32_t key[WORDS]; MASK_PUBLIC uint32_t position; };
typedef struct state *handle;
"""
# Only its type says that the last word is public.
WIPE = """\
#include "api/state.h"
MASKED void wipe(MASK_SECRET handle s) { __builtin_memset(s, 0, sizeof *s); }
"""
PLAIN = """\
#include <maskpass/mask.h>
MASKED void flip(MASK_SECRET uint8_t *bytes) { bytes[0] &= bytes[1]; }
"""


@pytest.fixture
def project(run, root, build, tmp_path):
    class Project:
        folder = tmp_path
        plugin = build / "libMaskPass.so"
        mask = f"-fpass-plugin={plugin}"
        includes = (f"-I{root}/include", "-Iheaders")

        def run(self, *command, **options):
            return run(*command, cwd=tmp_path, **options)

        def clang(self, *flags, **options):
            return self.run("clang", *M4, "-DWORDS=3", *flags, **options)

        def signatures(self, name="wipe.o"):
            data = (tmp_path / name).read_bytes()
            records = re.findall(rb'\{"maskpass":[^\0]*', data)
            return {r["name"]: r["parameters"] for r in map(json.loads, records)}

        def is_typed(self):
            state = self.signatures()["wipe"][0]
            return (state["name"], state.get("public")) == ("s", [[12, 16]])

        def pipe(self, text):
            command = ["clang", *M4, "-DWORDS=3", *self.includes, self.mask]
            command += ["-xc", "-", "-c", "-o", "wipe.o"]
            return subprocess.run(
                command, input=text, text=True, capture_output=True, cwd=tmp_path
            )

    (tmp_path / "headers/api").mkdir(parents=True)
    (tmp_path / "headers/api/state.h").write_text(HEADER)
    (tmp_path / "wipe.c").write_text(WIPE)
    (tmp_path / "flip.c").write_text(PLAIN)
    return Project()


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-g",
        "-O0",
        "-xc++",
        "-fno-integrated-cc1",
        "flip.c",
        "@flags.txt",
        "-fprofile-instr-generate -fcoverage-mapping",
    ],
)
def test_second_parse(project, flags):
    (project.folder / "flags.txt").write_text("-UWORDS '-DWORDS=(1 + 2)'")
    project.clang(*project.includes, project.mask, "-c", *flags.split(), "wipe.c")
    assert project.is_typed()


def test_file_as_people_save_it(project):
    for name in ["wipe.c", "headers/api/state.h"]:
        path = project.folder / name
        path.write_bytes(
            b"\xef\xbb\xbf\r\n" + path.read_bytes().replace(b"\n", b"\r\n")
        )
    project.clang(*project.includes, project.mask, "-c", "wipe.c")
    assert project.is_typed()


def test_second_parse_prints_and_writes_nothing(project):
    (project.folder / "wipe.c").write_text(WIPE + "#warning once\n")
    flags = ["-MD", "-MJ", "entry.json", "-fno-caret-diagnostics"]
    printed = project.clang(*project.includes, project.mask, *flags, "-c", "wipe.c")
    assert printed.count("warning:") == 1
    assert (project.folder / "wipe.d").read_text().startswith("wipe.o:")
    assert "syntax-only" not in (project.folder / "entry.json").read_text()


def test_both_ways_give_one_object(project):
    project.clang(*project.includes, project.mask, "-c", "wipe.c")
    flag = f"-fplugin={project.plugin}"
    project.clang(*project.includes, project.mask, flag, "-c", "wipe.c", "-o", "b.o")
    assert (project.folder / "wipe.o").read_bytes() == (
        project.folder / "b.o"
    ).read_bytes()


def test_precompiled_header(project):
    project.clang(*project.includes, "-xc-header", "headers/api/state.h", "-o", "s.pch")
    (project.folder / "wipe.c").write_text(WIPE.split("\n", 1)[1])
    project.clang(project.mask, "-include-pch", "s.pch", "-c", "wipe.c")
    assert project.is_typed()


def link(project, *flags):
    project.clang(*project.includes, *TO_IR, *flags, "wipe.c", "flip.c")
    project.run("llvm-link", "-S", "wipe.ll", "flip.ll", "-o", "all.ll")


def mask_ir(project, *flags, **options):
    return project.clang(
        project.mask, *flags, "-c", "all.ll", "-o", "wipe.o", **options
    )


@pytest.mark.parametrize("flags", ["", "-O0", "-fhosted", "-fno-integrated-cc1"])
def test_linked_ir_without_include_flags(project, flags):
    link(project)
    mask_ir(project, *flags.split())
    assert project.is_typed()
    assert project.signatures()["flip"][0]["name"] == "bytes"


def test_opt(project):
    (project.folder / "wipe.c").write_text("#define WORDS 3\n" + WIPE)
    link(project, "-UWORDS")
    load = f"-load-pass-plugin={project.plugin}"
    project.run("opt", load, "-passes=mask", "all.ll", "-o", "masked.bc")
    project.clang("-c", "masked.bc", "-o", "wipe.o")
    assert project.is_typed()
    assert "secure" in project.run("mask-check", "all.ll")


@pytest.mark.parametrize("change", ["gone", "edited", "other macro"])
def test_other_source_is_not_taken(project, change):
    link(project)
    if change == "gone":
        (project.folder / "wipe.c").unlink()
    if change == "edited":
        (project.folder / "wipe.c").write_text(WIPE.replace("s, 0,", "s, 1,"))
    flags = ["-UWORDS", "-DWORDS=4"] if change == "other macro" else []
    assert FLAG in mask_ir(project, *flags, fails=True)


def test_the_flag_needs_no_source(project):
    link(project, f"-fplugin={project.plugin}")
    (project.folder / "wipe.c").unlink()
    mask_ir(project)
    assert project.is_typed()


def test_damaged_types(project):
    link(project, f"-fplugin={project.plugin}")
    path = project.folder / "all.ll"
    path.write_text(path.read_text().replace("\\22struct\\22", "\\22strict\\22"))
    assert "types in this IR are damaged" in mask_ir(project, fails=True)


def test_pipe_without_marked_fields(project):
    assert project.pipe(PLAIN).returncode == 0
    assert "flip" in project.signatures()


@pytest.mark.parametrize(
    "text",
    [
        WIPE,
        "#include <maskpass/mask.h>\nstruct s { int word, *key; };\n"
        "MASKED void f(MASK_SECRET struct s *s) { s->word ^= *s->key; }",
        "#include <maskpass/mask.h>\nstruct s { int word, *key; };\n"
        "MASKED void f(MASK_SECRET struct s *a, MASK_SECRET struct s *b) { *a = *b; }",
    ],
)
def test_pipe_where_a_type_is_needed(project, text):
    result = project.pipe(text)
    # Clang 22 gives the plugin the types at once.
    if "version 19" in project.run("clang", "--version"):
        assert result.returncode == 1 and FLAG in result.stderr
    else:
        assert result.returncode == 0


def test_member_declared_in_another_file(project):
    """One header gives one struct. The same name and shape elsewhere does not."""
    struct = "struct pair { uint32_t count, key; };\n"
    (project.folder / "pair.h").write_text("#include <maskpass/mask.h>\n" + struct)
    entry = "MASKED void {}(MASK_SECRET struct pair *p) {{ p->key ^= p->count; }}\n"
    sources = {
        "a.c": '#include "pair.h"\nMASK_PUBLIC_MEMBER(struct pair, count);\n',
        "b.c": '#include "pair.h"\n' + entry.format("same"),
        "c.c": "#include <maskpass/mask.h>\n" + struct + entry.format("other"),
    }
    for name, text in sources.items():
        (project.folder / name).write_text(text)
    project.run("mask-cc", "clang", *M4, "-c", *sources, "-o", "all.o")
    signatures = project.signatures("all.o")
    assert signatures["same"][0]["public"] == [[0, 4]]
    assert "public" not in signatures["other"][0]


@pytest.mark.parametrize("without", ["MASK_PUBLIC_MEMBER(struct c, b);", ""])
def test_marks_that_depend_on_a_missing_macro(project, without):
    """The code is the same either way, so only the marks can tell."""
    (project.folder / "wipe.c").write_text(
        "#include <maskpass/mask.h>\nstruct c { uint32_t key, a, b; };\n"
        "#ifdef WORDS\n#define MARK MASK_PUBLIC_MEMBER(struct c, a);\n"
        f"#else\n#define MARK {without}\n#endif\nMARK\n"
        "MASKED void mix(MASK_SECRET struct c *c) { c->key &= c->b; }\n"
    )
    link(project)
    mask_ir(project)
    assert FLAG in mask_ir(project, "-UWORDS", fails=True)


def test_empty_struct(project):
    entry = "MASKED void tagged(struct tag t, MASK_SECRET uint32_t *x) { *x ^= 1; }\n"
    (project.folder / "wipe.c").write_text(WIPE + "struct tag {};\n" + entry)
    project.clang(*project.includes, project.mask, "-c", "wipe.c")
    assert project.is_typed()
