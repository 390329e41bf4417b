#!/usr/bin/env bash
# usage: frontend.sh PLUGIN FILE.ll
# Prints the program that the frontend makes of @f, which marks.ll marks.
set -euo pipefail

cat "$(dirname "$0")/marks.ll" "$2" |
  opt -load-pass-plugin="$1" -disable-output -passes='mask<print-after=frontend>'
