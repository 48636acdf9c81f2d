#!/bin/sh
# Usage: edit-to-verdict.sh GPULAB
# Times a grade of a small lab after a right edit and a wrong one, beside nvcc alone compiling it.
set -eu
gpulab=$1
lab=03-saxpy
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export GPULAB_DATA="$work"
mkdir "$work/$lab"
source=$work/$lab/saxpy.cu
nvcc=$(sh grader/setup/find-nvcc.sh)

milliseconds() {
  start=$(date +%s%N)
  "$@" >/dev/null
  echo $((($(date +%s%N) - start) / 1000000))
}

median() { sort -n "$1" | sed -n 3p; }
grade() { "$gpulab" grade "$lab" --from "$work" --backend emulator 2>&1 || [ $? = 1 ]; }

# measure WHAT EDIT
measure() {
  rm -f "$work/grade" "$work/nvcc"
  for _ in 1 2 3 4 5; do
    { sed "$2" "solutions/$lab/saxpy.cu" && echo "// edited at $(date +%s%N)"; } >"$source"
    milliseconds grade >>"$work/grade"
    milliseconds "$nvcc" -c "$source" "-Ilabs/$lab" -Icommon/include -o "$work/object" >>"$work/nvcc"
  done
  awk -v what="$1" -v grade="$(median "$work/grade")" -v nvcc="$(median "$work/nvcc")" 'BEGIN {
    printf "From an edit to %s: %.2f s, %.2f times nvcc alone\n", what, grade / 1000, grade / nvcc }'
}

measure "a failure (target 3 s)" 's/a \* x/a + x/'
measure "a pass, with its large cases and estimate" ''
