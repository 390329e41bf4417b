#!/usr/bin/env bash
# check.sh BUILD SOURCE SCRATCH RUN...: runs the kernels of SOURCE under driver.c. A run is
# TARGET:LEVEL:ORDER, where TARGET is host or m4. On m4 the status is the number of a failing kernel.
set -euo pipefail
here=$(dirname "$0")
root=$here/../../..
build=$1 source=$2 scratch=$3
shift 3

for run in "$@"; do
  IFS=: read -r target level order <<<"$run"
  flags=(-I"$root/include" -I"$here" -DMASK_ORDER="$order")
  link=()
  if [ "$target" = m4 ]; then
    flags+=(--target=thumbv7em-none-eabi -mcpu=cortex-m4 -ffreestanding)
    link=(-nostdlib -fuse-ld=lld -T "$root/runtime/board/link.ld" "$root"/runtime/board/*.c)
  fi
  clang "${flags[@]}" -O0 -DMASK_DISABLE -fsanitize-coverage=func,trace-loads,trace-stores \
    -c "$source" -o "$scratch.plain.o"
  clang "${flags[@]}" "$level" -fpass-plugin="$build/libMaskPass.so" -c "$source" -o "$scratch.masked.o"
  clang "${flags[@]}" -O1 -DMASK_DISABLE "$here/driver.c" "$scratch.plain.o" "$scratch.masked.o" \
    "${link[@]}" -o "$scratch.exe"
  echo "$source: $run"
  if [ "$target" = m4 ]; then
    mask-sim "$scratch.exe" >/dev/null
  else
    "$scratch.exe"
  fi
done
