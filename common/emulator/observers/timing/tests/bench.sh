#!/bin/sh
# bench.sh BUILD: the event clock against times that were recorded on each card.
set -eu
here=$(dirname "$0")
for card in h100 h200; do
  estimates=$1/estimates-$card.csv
  "$1/gpulab" run --backend emulator --no-checks --device $card "$here/known/kernels.cu" \
    >"$estimates" 2>"$estimates.log" || { cat "$estimates.log" >&2 && false; }
  printf '%s: ' $card
  python3 "$here/compare.py" "$here/known/$card.csv" "$estimates"
done
echo "Targets: median at most 15% off, at least 90% within 1.5x, at least 97% of pairs in order."
