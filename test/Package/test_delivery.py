"""Each way of getting MaskPass ends in firmware that runs."""

import os
import re

import pytest


@pytest.fixture(scope="module")
def packages(tmp_path_factory, run, build):
    folder = tmp_path_factory.mktemp("packages")
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", folder)
    return folder


def test_the_prefix_holds_no_path_of_the_checkout(prefix, root, build):
    for path in (prefix / "share").rglob("*"):
        assert not path.is_symlink(), path
        if path.is_file():
            for folder in (root, build):
                assert bytes(folder) + b"/" not in path.read_bytes(), path


def test_installed_tools_start(prefix, build, run):
    for tool in (build / "bin").glob("mask-*"):
        assert tool.name in run(prefix / "bin" / tool.name, "--version")


def test_only_the_emulator_links_unicorn(prefix, run):
    programs = [*prefix.glob("bin/*"), prefix / "lib" / "libMaskPass.so"]
    linking = [
        path.name
        for path in programs
        if path.read_bytes().startswith(b"\x7fELF")
        and "libunicorn" in run("llvm-readelf", "--dynamic", path)
    ]
    assert linking == ["mask-sim"]


def test_tarball(packages, project, tmp_path, run):
    (tarball,) = packages.glob("*.tar.gz")
    run("tar", "-xf", tarball, "-C", tmp_path)
    project.prefix = tmp_path / tarball.name.removesuffix(".tar.gz")
    project.configure()
    project.check()


def test_debian_package(packages, project, tmp_path, run):
    (package,) = packages.glob("*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert re.search(r"\bclang-\d+", depends) and "libz3" in depends
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    project.prefix = tmp_path / "root" / "usr"
    project.configure(toolchain="cortex-m4-gcc")
    project.check()


def same_options_as(build):
    """Options that compile the sources as `build` did, so that ccache has them."""
    names = r"CMAKE_(BUILD_TYPE|CXX_COMPILER(_LAUNCHER)?|CXX_FLAGS\w*|\w+_LINKER_FLAGS)"
    cache = (build / "CMakeCache.txt").read_text()
    return [f"-D{m[0]}" for m in re.finditer(rf"^{names}:\w+=.+", cache, re.M)]


def test_fetch_content_builds_the_plugin_inside_a_cross_build(
    project, checkout, build, run, monkeypatch
):
    git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@test"]
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message=Snapshot")

    fetched = project.binary / "_deps" / "maskpass-src"
    monkeypatch.setenv("CCACHE_BASEDIR", str(fetched))
    monkeypatch.setenv("CCACHE_NOHASHDIR", "1")
    monkeypatch.setenv("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
    # A project's own settings, with nothing from an installed MaskPass.
    project.configure(
        "maskpass_protect(firmware SOURCES simon.c mix.c ORDER 1 VERIFY)",
        "-DCMAKE_SYSTEM_NAME=Generic",
        "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
        "-DCMAKE_C_COMPILER=arm-none-eabi-gcc",
        "-DCMAKE_C_FLAGS=-mcpu=cortex-m4 -mthumb",
        f"-DMASKPASS_LLVM_CONFIG={build / 'llvm-bin' / 'llvm-config'}",
        f"-DMASKPASS_HOST_BUILD_DIR={fetched / 'build'}",
        f"-DMASKPASS_HOST_CMAKE_ARGS={';'.join(same_options_as(build))}",
        toolchain=None,
        find="include(FetchContent)\n"
        f"FetchContent_Declare(MaskPass GIT_REPOSITORY {checkout.as_uri()}\n"
        "  GIT_TAG main)\n"
        "FetchContent_MakeAvailable(MaskPass)",
    )
    project.check()
    assert "simon.c" not in project.build()
    assert "UNICORN" not in (fetched / "build" / "CMakeCache.txt").read_text()


def test_presets_are_valid(root, run):
    assert '"llvm22"' in run("cmake", "--list-presets=all", cwd=root)
