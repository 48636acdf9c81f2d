#!/bin/sh
# usage: sweep.sh GPULAB NVCC...
# Verifies every lab with each toolkit, round after round with a fresh seed, for SWEEP_MINUTES.
# `make test` knows one seed and one toolkit; a failure here prints the command that replays it.
set -eu
gpulab=$1
shift
deadline=$(($(date +%s) + ${SWEEP_MINUTES:-25} * 60))
runs=0 failures=0

while :; do
  seed=$(od -An -N4 -tu4 /dev/urandom | tr -d ' ')
  for lab in labs/*/; do
    lab=$(basename "$lab")
    for nvcc in "$@"; do
      runs=$((runs + 1))
      if ! output=$(NVCC=$nvcc "$gpulab" verify "$lab" --seed "$seed" 2>&1); then
        failures=$((failures + 1))
        printf 'FAILED: NVCC=%s %s verify %s --seed %s\n' "$nvcc" "$gpulab" "$lab" "$seed"
        echo "$output" | grep -v '^ok '
      fi
      [ "$(date +%s)" -lt "$deadline" ] || break 3
    done
  done
  echo "sweep: seed $seed is done"
done
echo "sweep: $runs runs of gpulab verify, $failures failed"
[ "$failures" = 0 ]
