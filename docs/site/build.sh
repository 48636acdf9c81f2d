#!/bin/sh
# Builds the README, the manual and the handouts into the folder $1: a linked site, and a PDF of
# each page. Formulas become MathML and diagrams stay text, so nothing needs a network.
set -eu
out=$1
format=markdown+gfm_auto_identifiers-implicit_figures-citations

# convert SOURCE NAME
convert() {
  set -- "$1" "$2" --from "$format" --lua-filter docs/site/pages.lua --fail-if-warnings \
    --shift-heading-level-by=-1
  source=$1 name=$2
  shift 2
  pandoc "$source" "$@" --standalone --mathml --css style.css \
    --include-before-body "$out/navigation" -o "$out/$name.html"
  pandoc "$source" "$@" --pdf-engine=lualatex -V geometry:margin=2cm -V colorlinks \
    -V mainfont='DejaVu Serif' -V monofont='DejaVu Sans Mono' -V monofontoptions=Scale=0.78 \
    -o "$out/pdf/$name.pdf"
}

# Only a site that this script made is written over.
if [ -n "$(ls -A "$out" 2>/dev/null)" ] && ! { [ -d "$out/pdf" ] && [ -f "$out/style.css" ]; }; then
  echo "docs: $out holds other files already; choose another BUILD" >&2
  exit 2
fi
mkdir -p "$out/pdf"
cp docs/site/style.css "$out"
{
  printf '<nav><a href="index.html">gpulab</a> Labs:'
  for folder in labs/*/; do
    lab=$(basename "$folder")
    printf ' <a href="%s.html" title="%s">%s</a>' "$lab" "$lab" "${lab%%-*}"
  done
  echo '</nav>'
} >"$out/navigation"

convert README.md index
for page in docs/*.md; do convert "$page" "$(basename "$page" .md)"; done
for folder in labs/*/; do convert "${folder}README.md" "$(basename "$folder")"; done
rm "$out/navigation"
echo "Wrote $out/index.html and $out/pdf/."
