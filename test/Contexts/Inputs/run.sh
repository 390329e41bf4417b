#!/usr/bin/env bash
# run.sh BUILD SOURCE SCRATCH: masks SOURCE, and builds it again with -DCALLER and no plugin. Runs
# the two on the host at order 2 and on the board at order 1. The exit status is the line that failed.
set -euxo pipefail
root=$(dirname "$0")/../../..
plugin=$1/libMaskPass.so source=$2 scratch=$3
flags=(-I"$root/include" -Wall -Wextra -Wpedantic -Werror)

clang "${flags[@]}" -O0 -DMASK_ORDER=2 -fpass-plugin="$plugin" -c "$source" -o "$scratch.host.o"
clang "${flags[@]}" -O1 -DMASK_ORDER=2 -DCALLER "$source" "$scratch.host.o" -o "$scratch"
"$scratch"
clang --target=thumbv7em-none-eabi -mcpu=cortex-m4 -ffreestanding "${flags[@]}" -O2 \
  -fpass-plugin="$plugin" -fplugin="$plugin" -c "$source" -o "$scratch.o"
arm-none-eabi-gcc -mthumb -mcpu=cortex-m4 -ffreestanding -fno-short-enums "${flags[@]}" -O1 -DCALLER -nostdlib \
  -T "$root/runtime/board/link.ld" "$root"/runtime/board/*.c "$source" "$scratch.o" -o "$scratch.elf"
mask-sim "$scratch.elf"
