#!/usr/bin/env bash
# compare.sh BUILD SOURCE SCRATCH [RUN...]: checks that the masked `kernel` of SOURCE computes what
# the unmasked one does. A run is TARGET:LEVEL:ORDER, where TARGET is host or m4. FLAGS holds
# further settings, and STEP is the distance between the lengths tried.
set -euo pipefail
here=$(dirname "$0")
root=$here/../../..
build=$1 source=$2 scratch=$3
shift 3
[ $# -gt 0 ] || set -- host:-O0:2 m4:-O2:1

for run in "$@"; do
  IFS=: read -r target level order <<<"$run"
  read -ra flags <<<"${FLAGS:-}"
  flags+=(-I"$root/include" -DMASK_ORDER="$order")
  link=()
  if [ "$target" = m4 ]; then
    flags+=(--target=thumbv7em-none-eabi -mcpu=cortex-m4 -ffreestanding)
    link=(-nostdlib -fuse-ld=lld -T "$root/runtime/board/link.ld" "$root"/runtime/board/*.c)
  fi
  clang "${flags[@]}" -O1 -DMASK_DISABLE -Dkernel=plain_kernel -c "$source" -o "$scratch.plain.o"
  clang "${flags[@]}" "$level" -fpass-plugin="$build/libMaskPass.so" -c "$source" -o "$scratch.masked.o"
  clang "${flags[@]}" -O1 -DSTEP="${STEP:-1}" "$here/compare.c" "$scratch.plain.o" "$scratch.masked.o" \
    "${link[@]}" -o "$scratch.exe"
  echo "$source: $run"
  if [ "$target" = m4 ]; then
    mask-sim "$scratch.exe" >/dev/null
  else
    "$scratch.exe"
  fi
done
