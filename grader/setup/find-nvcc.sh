#!/bin/sh
# find-nvcc.sh [--toolkit | --all KIT...]
# Prints the path of an nvcc of CUDA 12 or later, or with --toolkit its toolkit's folder, or fails.
# --all prints the path, the folder and the version, a line each, and tries the .toolkit/ of each
# KIT rather than the current folder's. gpulab has this script built in, so it relies on no PATH.
wanted=${1:-}
if [ $# -gt 1 ]; then shift; else set -- .; fi
newline='
'

# text_after TEXT LABEL: the rest of the label's line.
text_after() {
  found=
  case $1 in *"$2"*) found=${1#*"$2"} ;; esac
  found=${found%%"$newline"*}
}

# An nvcc with no nvcc.profile beside it is a wrapper script; a dry run names the real one's folder.
# Debian's leads to a folder without headers: that toolkit is spread over /usr, around the wrapper.
find_toolkit() {
  bin=${1%/*}
  if [ ! -e "$bin/nvcc.profile" ]; then
    text_after "$("$1" --dryrun -E -x cu /dev/null 2>&1)" '#$ _HERE_='
    if [ -d "${found:-/dev/null}/../include" ] || [ -d "${found:-/dev/null}/../targets" ]; then
      bin=$found
    fi
  fi
  toolkit=${bin%/*}
  toolkit=${toolkit:-/}
}

try() {
  # nvcc finds its parts beside the path that it is called by, so links must be resolved.
  path=$(command -v "$1") && path=$(command -p realpath -- "$path") &&
    banner=$("$path" --version 2>/dev/null) || return 0
  text_after "$banner" ', V'
  version=$found
  [ "${version%%.*}" -ge 12 ] 2>/dev/null || return 0
  [ -z "$wanted" ] || find_toolkit "$path"
  case $wanted in
  --toolkit) printf '%s\n' "$toolkit" ;;
  --all) printf '%s\n' "$path" "$toolkit" "$version" ;;
  *) printf '%s\n' "$path" ;;
  esac
  exit 0
}

if [ -n "${NVCC:-}" ]; then
  try "$NVCC"
  exit 1
fi
# Set-up makes a .toolkit/ only where it finds no other nvcc that fits.
for kit in "$@"; do try "$kit/.toolkit/bin/nvcc"; done
try nvcc
for folder in "${CUDA_HOME:-}" "${CUDA_PATH:-}"; do
  [ -z "$folder" ] || try "$folder/bin/nvcc"
done
try /usr/local/cuda/bin/nvcc
try /opt/cuda/bin/nvcc
exit 1
