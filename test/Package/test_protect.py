"""maskpass_protect() and the toolchain files."""

import os
import shutil

import pytest

PROTECT = "maskpass_protect(firmware SOURCES simon.c mix.c {})"
MASKED_OBJECT = "CMakeFiles/firmware.dir/simon.c.obj"


@pytest.mark.parametrize(
    "toolchain",
    ["cortex-m4-clang", "cortex-m4f-clang", "cortex-m4-gcc", "cortex-m4f-gcc"],
)
def test_firmware_runs_and_links_without_a_warning(project, toolchain):
    log = project.configure(PROTECT.format("ORDER 2 VERIFY"), toolchain=toolchain)
    assert "Warning" not in log
    assert "warning" not in project.build()
    project.check(order=2)


def test_host_unit_test_under_gcc(project, run, prefix):
    options = ["-DCMAKE_C_COMPILER=gcc", f"-DCMAKE_PREFIX_PATH={prefix}"]
    project.configure(PROTECT.format("ORDER 3"), *options, toolchain=None)
    project.build()
    assert "4 shares: ok" in run(project.binary / "firmware")


def test_the_build_folder_serves_as_a_prefix(project, build):
    project.prefix = build
    project.configure()
    project.check()


def test_settings_reach_the_plugin(project, run, prefix):
    settings = "MODEL value SCHEME pini RNG polling RNG_DATA 0x50060808 "
    settings += "RNG_STATUS 0x50060804 RNG_READY 1"
    project.configure(PROTECT.format(settings))
    project.check()
    masked = project.binary / MASKED_OBJECT
    assert "mask_random" not in run("llvm-nm", masked)
    assert "value" in run(prefix / "bin" / "mask-verify", masked)


def test_fewer_randoms(project):
    with (project.source / "mix.c").open("a") as file:
        file.write('_Static_assert(MASK_FEWER_RANDOMS, "");\n')
    project.configure(PROTECT.format("FEWER_RANDOMS"))
    project.check()


def test_flags_set_later_and_per_language_reach_the_masked_files(project):
    with (project.source / "mix.c").open("a") as file:
        file.write('#include "late.h"\n_Static_assert(LATE + FOR_C == 3, "");\n')
    (project.source / "more").mkdir()
    (project.source / "more" / "late.h").write_text("#define LATE 1\n")
    project.configure(
        PROTECT.format("") + "\ntarget_include_directories(firmware PRIVATE more)\n"
        "target_compile_options(firmware PRIVATE $<$<COMPILE_LANGUAGE:C>:-DFOR_C=2>)",
        toolchain="cortex-m4-gcc",
    )
    project.check()


def test_a_library_hands_its_order_to_its_users(project):
    project.configure(
        "add_library(simon STATIC)\n"
        "maskpass_protect(simon SOURCES simon.c mix.c ORDER 2)\n"
        "target_link_libraries(firmware PRIVATE simon)"
    )
    project.check(order=2)


def test_a_generated_source(project):
    project.configure(
        "add_custom_command(OUTPUT made.c VERBATIM\n"
        '  COMMAND ${CMAKE_COMMAND} -E copy "${PROJECT_SOURCE_DIR}/mix.c" made.c)\n'
        "target_include_directories(firmware PRIVATE .)\n"
        "maskpass_protect(firmware SOURCES simon.c made.c)"
    )
    project.check()


def test_two_bitsliced_ciphers_in_one_firmware(project, run):
    (project.source / "main.c").write_text(
        "#include <maskpass/ciphers/clyde.h>\n"
        "#include <maskpass/ciphers/subterranean.h>\n"
        "static _Alignas(4) maskpass_lanes s[MASK_SHARES][288], in[MASK_SHARES][32];\n"
        "int main(void) {\n"
        "  MASK_ENTRY(maskpass_slice_le)(s[0], sizeof s[0], in[0], sizeof in[0], 1);\n"
        "  maskpass_subterranean_blank_bitsliced(s[0]);\n"
        "  maskpass_clyde128_encrypt_bitsliced(s[0], s[0] + 128, s[1]);\n"
        "  return 0;\n"
        "}\n"
    )
    project.configure(
        "maskpass_add_cipher(first subterranean LANES 8)\n"
        "maskpass_add_cipher(second clyde SLICING bit LANES 8)\n"
        "target_link_libraries(firmware PRIVATE first second)",
        "-DCMAKE_C_FLAGS_DEBUG=-Werror -Wmissing-prototypes",
        "-DCMAKE_BUILD_TYPE=Debug",
    )
    project.build()
    run("mask-sim", project.binary / "firmware")


@pytest.mark.parametrize("toolchain", ["cortex-m4-clang", "cortex-m4-gcc"])
def test_the_board_has_the_c_library(project, run, toolchain):
    (project.source / "main.c").write_text(
        '#include <string.h>\nvolatile float x = 2;\nchar text[] = "four";\n'
        "int main(void) { return x * x != strlen(text); }\n"
    )
    project.configure("", toolchain=toolchain)
    project.build()
    run("mask-sim", project.binary / "firmware")


def test_the_generator_leaves_a_reserved_r9_alone(project, run):
    def uses_r9(options):
        body = (
            PROTECT.format("") + f"\ntarget_compile_options(firmware PRIVATE {options})"
        )
        project.configure(body)
        project.build()
        (generator,) = project.binary.rglob("prng.c.obj")
        return " r9," in run("llvm-objdump", "-d", generator).replace("\t", " ")

    assert uses_r9("-O1")
    assert not uses_r9("-O1 -ffixed-r9")


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_rebuilds_exactly_when_needed(project, tmp_path, generator):
    project.prefix = shutil.copytree(project.prefix, tmp_path / "own prefix")
    (project.source / "only_for_mix.h").touch()
    with (project.source / "mix.c").open("a") as file:
        file.write('#include "only_for_mix.h"\n')
    launcher = "-DCMAKE_C_COMPILER_LAUNCHER=env"
    project.configure(PROTECT.format(""), launcher, generator=generator)
    project.build()
    assert "Building" not in project.build()

    plugin = project.prefix / "lib" / "libMaskPass.so"
    for path in (plugin, project.source / "mix.c", project.source / "only_for_mix.h"):
        os.utime(path)
        log = project.build()
        assert "simon.c" in log and "main.c" not in log, path
    project.configure(PROTECT.format("VERIFY"), generator=generator)
    assert "simon.c" in project.build()
    project.check()


def test_a_failed_verification_fails_every_build(project):
    project.configure(PROTECT.format("MODEL value VERIFY_FLAGS --model=transition"))
    for _ in range(2):
        assert "mask-verify did not pass" in project.build(fails=True)
        assert not (project.binary / MASKED_OBJECT).exists()


@pytest.mark.parametrize(
    ("toolchain", "arguments", "inputs"),
    [("cortex-m4f-clang", "COMPARE", 100), ("cortex-m4-gcc", "COMPARE 7 ORDER 2", 7)],
)
def test_a_difference_from_the_plain_c_fails_the_build(
    project, toolchain, arguments, inputs
):
    project.configure(PROTECT.format(arguments), toolchain=toolchain)
    assert f"simon_encrypt: equal on {inputs} inputs" in project.build()
    with (project.source / "simon.c").open("a") as file:
        file.write(
            "MASKED void other(MASK_SECRET char x[static 1]) {\n"
            "#ifdef MASK_DISABLE\n*x ^= 1;\n#endif\n*x ^= 2; }\n"
        )
    assert "other: differs" in project.build(fails=True)
    assert not (project.binary / MASKED_OBJECT).exists()


def test_comparison_says_that_the_simulator_is_missing(project, prefix, tmp_path, run):
    project.prefix = tmp_path / "smaller"
    shutil.copytree(prefix, project.prefix, ignore=shutil.ignore_patterns("mask-sim"))
    log = project.configure(PROTECT.format("COMPARE"), fails=True)
    assert "COMPARE needs mask-sim" in log and "-DMASKPASS_BUILD_SIM=ON" in log
    command = ["--compare", "clang", "-c", project.source / "mix.c", "-o", "mix.o"]
    log = run(project.prefix / "bin/mask-cc", *command, fails=True, cwd=tmp_path)
    assert "--compare needs mask-sim" in log


def test_a_subproject_builds_the_simulator_only_if_asked(project, root, build):
    def configure(*options, fails=False):
        return project.configure(
            PROTECT.format("COMPARE"),
            f"-DMASKPASS_LLVM_CONFIG={build / 'llvm-bin' / 'llvm-config'}",
            *options,
            find=f'add_subdirectory("{root}" maskpass)',
            fails=fails,
        )

    assert "COMPARE needs mask-sim" in configure(fails=True)
    configure("-DMASKPASS_BUILD_SIM=ON")
    assert "mask-verify mask-sim" in (project.binary / "build.ninja").read_text()


@pytest.mark.parametrize("toolchain", ["cortex-m4-clang", "cortex-m4-gcc"])
def test_a_marked_file_that_is_not_protected_does_not_build(project, toolchain):
    project.configure(
        "target_sources(firmware PRIVATE simon.c)\n"
        "maskpass_protect(firmware SOURCES mix.c)",
        toolchain=toolchain,
    )
    assert "-fpass-plugin" in project.build(fails=True)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (PROTECT.format("ORDER 128"), "ORDER is '128'"),
        (PROTECT.format("ORDER 01"), "ORDER is '01'"),
        (PROTECT.format("ORDER"), "ORDER needs a value"),
        (PROTECT.format("COMPARE all"), "COMPARE takes a number of inputs"),
        (PROTECT.format("COMPARE ORDER"), "ORDER needs a value"),
        (PROTECT.format("SCHEME dom"), "must be one of isw, pini, toffoli, sliced"),
        (PROTECT.format("RNG data"), "must be one of call, fast, polling, pool"),
        (PROTECT.format("FIELD slow"), "binary_table"),
        (PROTECT.format("ORDER 1 ODER 2"), "unknown argument 'ODER'"),
        ("maskpass_add_cipher(aes aes ODER 2)", "unknown argument 'ODER'"),
        ("maskpass_protect(firmware ORDER 1)", "name the files to mask"),
        ("maskpass_protect(other SOURCES simon.c)", "no such target"),
        (PROTECT.format("") + "\n" + PROTECT.format(""), "protected already"),
        (
            PROTECT.format("")
            + "\nset_property(SOURCE mix.c PROPERTY COMPILE_DEFINITIONS X)",
            "differ in COMPILE_DEFINITIONS",
        ),
        (
            "add_library(simon STATIC)\n"
            "maskpass_protect(simon SOURCES simon.c ORDER 2)\n"
            "maskpass_protect(firmware SOURCES mix.c ORDER 1)\n"
            "target_link_libraries(firmware PRIVATE simon)",
            "MASKPASS_ORDER",
        ),
    ],
)
def test_a_wrong_call_is_explained(project, body, message):
    assert message in project.configure(body, fails=True)


@pytest.mark.parametrize("variable", ["CMAKE_C_COMPILER", "MaskPass_CLANG"])
def test_another_clang_is_refused(project, other_clang, variable):
    toolchain = "cortex-m4-gcc" if variable == "MaskPass_CLANG" else "cortex-m4-clang"
    option = f"-D{variable}={other_clang}"
    log = project.configure("", option, toolchain=toolchain, fails=True)
    assert "The MaskPass plugin was built for clang" in log
