#!/usr/bin/env bash
# run.sh BUILD SOURCE SCRATCH: runs a program that checks itself. On the host the types come from a
# second parse, and on the board from the Clang plugin.
set -euxo pipefail
root=$(dirname "$0")/../../..
plugin=$1/libMaskPass.so source=$2 scratch=$3
flags=(-I"$root/include" -fpass-plugin="$plugin" -Wall -Wextra -Wpedantic -Werror)
m4=(--target=thumbv7em-none-eabi -mcpu=cortex-m4 -ffreestanding)

clang "${flags[@]}" -O0 -DMASK_ORDER=2 "$source" -o "$scratch"
"$scratch"
clang "${m4[@]}" "${flags[@]}" -O2 -fplugin="$plugin" -c "$source" -o "$scratch.o"
clang "${m4[@]}" -I"$root/include" -nostdlib -fuse-ld=lld -T "$root/runtime/board/link.ld" \
  "$root"/runtime/board/*.c "$scratch.o" -o "$scratch.elf"
mask-sim "$scratch.elf"
