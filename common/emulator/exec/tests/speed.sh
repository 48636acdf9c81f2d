#!/bin/sh
# Usage: speed.sh GPULAB
# Prints the emulator's slowdown: its time over that of a serial host loop in the same run.
set -eu
program=$(dirname "$0")/programs/speed.cu

measure() { # label, cores, options
  label=$1 cores=$2
  shift 2
  lines=$(OMP_NUM_THREADS=$cores "$gpulab" run --backend emulator "$@" "$program")
  matmul_seconds=$(echo "$lines" | awk '$1 == "matmul" { print $6 }')
  echo "$lines" | awk -v label="$label" '
    { row = row sprintf(" %7.2f", $NF); logs += log($NF) }
    END { printf "%-22s%s %7.2f\n", label, row, exp(logs / NR) }'
}

gpulab=$1
printf '%-22s %7s %7s %7s %7s\n' 'Emulator / host loop' saxpy trig matmul geomean
measure 'no checks, one core' 1 --no-checks
one_core=$matmul_seconds
measure 'no checks, two cores' 2 --no-checks
two_cores=$matmul_seconds
measure 'checks, one core' 1
measure 'checks, two cores' 2
awk -v one="$one_core" -v two="$two_cores" \
  'BEGIN { printf "Without checks, two cores run matmul %.2f times as fast as one.\n", one / two }'
