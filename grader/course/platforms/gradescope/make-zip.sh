#!/bin/sh
# make-zip.sh BUILD: makes BUILD/gradescope.zip, which grades the labs of $LABS, or all. It holds
# the students' kit, so no solutions. Run it from the kit's top folder.
set -eu
build=$1
sh grader/setup/dist.sh student "$build" kit >/dev/null
rm -f "$build/gradescope.zip"
zip -q -j "$build/gradescope.zip" grader/course/platforms/gradescope/setup.sh grader/course/platforms/gradescope/run_autograder \
  "$build/kit.tar.gz"
rm "$build/kit.tar.gz"
echo "$build/gradescope.zip"
