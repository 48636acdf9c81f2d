#!/bin/sh
# make-zip.sh BUILD: makes BUILD/gradescope.zip, which grades the labs of $LABS, or all. It holds
# the students' kit, so no solutions. Run it from the kit's top folder.
set -eu
build=$1
here=grader/course/platforms/gradescope
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
sh grader/setup/dist.sh student "$build" "$stage/kit.tar.gz" >/dev/null
zip -q -j "$stage/draft.zip" $here/setup.sh $here/run_autograder "$stage/kit.tar.gz"
mv "$stage/draft.zip" "$build/gradescope.zip"
echo "$build/gradescope.zip"
