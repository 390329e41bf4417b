# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The options that both generators take."""

import argparse
import os
import re
from pathlib import Path

from .toolchain import ROOT, Settings


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def natural(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def parse_with_common_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    add = parser.add_argument
    add(
        "--seed", type=natural, default=0, help="that of the first; the rest follow (0)"
    )
    add("--seeds", type=natural, nargs="+", help="just these, whatever --count says")
    add(
        "--settings",
        type=Settings.parse,
        metavar="ORDER,MODEL,SCHEME,RNG,LEVEL[,MORE...]",
        help="such as 1,value,isw,fast,O2; MORE is plugin, mask-cc or llvm-link; "
        "g0, g or gline-tables-only; rotated (drawn)",
    )
    add("--print", action="store_true", help="only print the programs")
    add(
        "--build",
        type=Path,
        default=os.environ.get("MASKPASS_BUILD_DIR", ROOT / "build"),
        help="a finished build (build/)",
    )
    version = re.search(
        r"MaskPass VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text()
    )
    add("--version", action="version", version=f"%(prog)s {version and version[1]}")
    arguments = parser.parse_args()
    if not arguments.print and not (arguments.build / "libMaskPass.so").exists():
        parser.error(
            f"no plugin in {arguments.build}: run scripts/setup build, or pass --build"
        )
    return arguments
