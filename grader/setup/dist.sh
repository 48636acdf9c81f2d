#!/bin/sh
# dist.sh whole|student|autograder BUILD TARBALL: packs the kit with the programs in BUILD. A student's kit has
# no solutions and no tests, and only the labs of $LABS if that is set. An autograder's has their
# hidden cases too. The folder inside is named as TARBALL is. Run it from the kit's top folder.
set -euf
umask 022
kind=$1 build=$2 tarball=$3
name=$(basename "$tarball" .tar.gz)
[ "$kind" != whole ] || LABS=

stage=$(mktemp -d "$(dirname "$tarball")/stage-XXXXXX")
trap 'rm -rf "$stage"' EXIT
trap 'exit 3' INT TERM HUP
# shellcheck disable=SC2046 # a list of words
GPULAB_KIT=. "$build/gpulab-pack" "$kind" "$stage/$name" $(echo "${LABS:-}" | tr , ' ')
tar -c -z -f "$stage/draft" -C "$stage" --owner=0 --group=0 --sort=name "$name"
mv "$stage/draft" "$tarball"
echo "$tarball"
