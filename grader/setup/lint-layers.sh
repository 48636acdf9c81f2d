#!/bin/sh
# Checks the shape of the code in common/ and grader/ of the current folder: no include points up
# through layers.txt, none closes a circle, and no two files define one type name. Tests are exempt.
set -eu
layers=$(dirname "$0")/layers.txt
sources=$(find common grader -name tests -prune -o -type f \
  \( -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh' \) -print | sort)

# Lines of "FILE LINE INCLUDED". A name is looked for beside the file first, as the compiler does.
includes() {
  echo "$sources" | xargs grep -Hn '^ *# *include *"' |
    sed 's/^\([^:]*\):\([0-9]*\):[^"]*"\([^"]*\)".*/\1 \2 \3/' |
    while read -r file line name; do
      if [ -f "${file%/*}/$name" ]; then name=$(realpath --relative-to=. "${file%/*}/$name"); fi
      if [ -f "$name" ]; then echo "$file $line $name"; fi
    done
}

wrong_way_includes() {
  { echo "$sources" && echo "$includes"; } | awk '
    # The innermost folder around `path` that is a layer.
    function layer_of(path,    parent) {
      while (sub(/\/[^\/]*$/, "", path)) {
        parent = path
        sub(/[^\/]*$/, "*", parent)
        if (!(path in rank) && parent in rank) rank[path] = rank[parent]
        if (path in rank) return path
      }
      return ""
    }
    NR == FNR { if (/^[a-z]/) rank[$1] = NR; next }
    NF == 1 && !layer_of($1) { print $1 ":1: error: this folder is in no layer of layers.txt" }
    NF == 3 {
      from = layer_of($1); to = layer_of($3)
      if (from && from != to && (!to || rank[to] >= rank[from]))
        print $1 ":" $2 ": error: " from " may not include " $3
    }' "$layers" -
}

# $1 names the unit, and the pattern $2 is what to cut from a path to get it.
circles() {
  echo "$includes" | cut -d ' ' -f 1,3 | sed "s,$2\( \|$\),\1,g" | tsort 2>&1 >/dev/null |
    awk -v unit="$1" '/^tsort: -/ { printf "\nerror: these %s include each other:", unit; next }
                      { printf " %s", $2 }' | sed '/^$/d' | sort -u
}

# `typedef struct Name Name;` only declares: it is the struct that defines the name.
repeated_types() {
  tags=$(echo "$sources" | ctags-universal -L - -x --language-force=C --kinds-C=tsug \
    --extras=-'{anonymous}' --_xformat='%N %F %n %t')
  echo "$tags" | awk '
    $4 == "struct:" $1 || seen[$1, $2]++ { next }
    $1 in first { print $2 ":" $3 ": error: the type " $1 " is also defined in " first[$1]; next }
    { first[$1] = $2 }'
}

includes=$(includes)
errors=$(
  wrong_way_includes
  circles folders '/[^/ ]*'
  circles modules '\.[a-z]*'
  repeated_types
)
[ -z "$errors" ] || { echo "$errors" >&2 && false; }
