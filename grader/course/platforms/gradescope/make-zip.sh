#!/bin/sh
# make-zip.sh BUILD: makes BUILD/gradescope.zip, which grades the labs of $LABS, or all, within
# $MINUTES. It has hidden cases, but no solutions. Run it from the kit's top folder.
set -eu
build=$1 minutes=${MINUTES:-10}
here=grader/course/platforms/gradescope
case $minutes in [2-9] | [1-3][0-9] | 40) ;; *)
  echo "MINUTES is the assignment's time limit on Gradescope, from 2 to 40, not \"$minutes\"" >&2
  exit 2
  ;;
esac
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
sh grader/setup/dist.sh autograder "$build" "$stage/kit.tar.gz" >/dev/null
# Starting the container counts too.
echo $((minutes * 60 - 45)) >"$stage/seconds"
tar -x -z -O -f "$stage/kit.tar.gz" kit/docs/this-kit.md >"$stage/README.md"
zip -q -j "$stage/draft.zip" $here/setup.sh $here/run_autograder "$stage/kit.tar.gz" "$stage/seconds" \
  "$stage/README.md"
mv "$stage/draft.zip" "$build/gradescope.zip"

# Its default container has half a core.
labs=$(tar -tf "$stage/kit.tar.gz" | grep -c '/labs/[^/]*/lab\.ini$')
[ $((labs * 2)) -le "$minutes" ] ||
  echo "warning: $labs labs may not be graded in $minutes minutes; name fewer LABS, or raise MINUTES" >&2
echo "$build/gradescope.zip"
