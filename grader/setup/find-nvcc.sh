#!/bin/sh
# Prints the path of an nvcc of CUDA 12 or later, or with --toolkit its toolkit's folder, or fails.
# It looks where gpulab itself does (grader/backend/build/toolchain.c), but is needed before that is built.
# Run it from the kit's top folder.
wanted=${1:-}

# nvcc may be a wrapper script; a dry run names the folder of the real compiler.
print_toolkit() {
  bin=$("$1" --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ _HERE_=//p')
  [ -d "$bin/../include" ] || [ -d "$bin/../targets" ] || bin=
  dirname "${bin:-$(dirname "$1")}"
}

try() {
  path=$(command -v "$1") && path=$(realpath "$path") || return 0
  major=$("$path" --version 2>/dev/null | sed -n 's/.*, V\([0-9]*\)\..*/\1/p')
  if [ "${major:-0}" -ge 12 ]; then
    if [ "$wanted" = --toolkit ]; then print_toolkit "$path"; else echo "$path"; fi
    exit 0
  fi
}

if [ -n "${NVCC:-}" ]; then
  try "$NVCC"
  exit 1
fi
try nvcc
for folder in "${CUDA_HOME:-}" "${CUDA_PATH:-}" .toolkit /usr/local/cuda /opt/cuda; do
  [ -z "$folder" ] || try "$folder/bin/nvcc"
done
exit 1
