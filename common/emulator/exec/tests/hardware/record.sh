#!/bin/bash
# On a machine with a GPU and Nsight Compute, writes patterns.csv and kernels.csv into a folder.
# usage: record.sh FOLDER
set -euo pipefail
here=$(dirname "$0")
out=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

wavefronts=l1tex__data_pipe_lsu_wavefronts_mem_shared_op
conflicts=l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op
sectors=l1tex__t_sectors_pipe_lsu_mem_global_op
executed=smsp__sass_thread_inst_executed_op

# profile PROGRAM METRIC...: a row for each launch, of the kernel's name and then the metrics.
profile() {
  local program=$1 metrics
  shift
  metrics=$(printf '%s.sum,' "$@")
  nvcc -arch=native "$here/$program.cu" -o "$work/$program"
  ncu --clock-control none --cache-control none --csv --print-units base \
    --print-kernel-base function --metrics "${metrics%,}" --log-file "$work/log" \
    "$work/$program" >"$work/printed"
  awk -F '","' -v metrics="${metrics%,}" '
    /^"[0-9]/ { id = substr($1, 2) + 0; name[id] = $5; gsub(/[",]/, "", $NF); value[id, $(NF - 2)] = $NF }
    END {
      count = split(metrics, wanted, ",")
      for (i = 0; i <= id; i++) {
        printf "%s", name[i]
        for (m = 1; m <= count; m++) printf ",%s", value[i, wanted[m]]
        print ""
      }
    }' "$work/log"
}

{
  echo kernel,load_sectors,store_sectors,atomic_sectors,load_wavefronts,store_wavefronts,atomic_wavefronts,load_conflicts,store_conflicts,atomic_conflicts,adds,multiplies,fmas,instructions
  profile kernels "$sectors"_{ld,st,red} "$wavefronts"_{ld,st,atom} "$conflicts"_{ld,st,atom} \
    "$executed"_{fadd,fmul,ffma}_pred_on smsp__inst_executed
} >"$out/kernels.csv"

profile patterns "$wavefronts"_{ld,st,atom} "$sectors"_{ld,st} "$conflicts"_{ld,st,atom} >"$work/counts"
sed -n 's/^CASE //p' "$work/printed" | paste -d, - "$work/counts" | awk -F, '
  BEGIN {
    print "operation,element_bytes,index_of_each_lane,sectors_or_wavefronts,bank_conflicts"
    split("shared_load shared_store shared_atomic global_load global_store", names, " ")
    for (i in names) column[names[i]] = i + 4
  }
  { print $1 "," $2 "," $3 "," $(column[$1]) "," $(column[$1] + 5) + 0 }' >"$out/patterns.csv"
