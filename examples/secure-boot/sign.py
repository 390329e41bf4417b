#!/usr/bin/env python3
"""Makes the contents of the boot loader's slot: header, code, tag and erased flash."""

import argparse
import struct
import subprocess
from pathlib import Path

SLOT_BYTES = 16 * 1024
# The example's key, as in main.c.
KEY = bytes(range(32))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("code", type=Path)
    parser.add_argument("image", type=Path)
    args = parser.parse_args()

    code = args.code.read_bytes()
    image = b"BOOT" + struct.pack("<I", len(code)) + code
    command = ["openssl", "mac", "-binary", "-cipher", "AES-256-CBC"]
    command += ["-macopt", f"hexkey:{KEY.hex()}", "CMAC"]
    image += subprocess.check_output(command, input=image)
    if len(image) > SLOT_BYTES:
        parser.error(f"the image does not fit the slot of {SLOT_BYTES} bytes")
    args.image.write_bytes(image.ljust(SLOT_BYTES, b"\xff"))


if __name__ == "__main__":
    main()
