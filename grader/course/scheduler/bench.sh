#!/bin/bash
# bench.sh BUILD STUDENTS: grades that many distinct submissions of SAXPY on two cores with no GPU,
# and then times the import and the exports of 300 and of 3,000 students.
set -eu
gpulab=$PWD/$1/gpulab students=$2 solution=$(cat solutions/03-saxpy/saxpy.cu)
sh grader/setup/setup.sh zip
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
TIMEFORMAT='%R %U %S'

# make_class NAME COUNT KINDS: a Canvas download and its roster, with so many different sources.
make_class() {
  mkdir "$1"
  printf 'Student,ID,SIS Login ID,Section,Lab 3 (1)\nPoints Possible,,,,10\n' >"$1.csv"
  for ((i = 1; i <= $2; i++)); do
    echo "\"Number $i, Student\",$i,s$i,A," >>"$1.csv"
    echo "${solution/65535/$((65535 - i % $3))}" >"$1/number${i}student_${i}_1${i}_saxpy.cu"
  done
  zip -qrjm "$1.zip" "$1"
}

# grade NAME: leaves the seconds in NAME.time, and samples of the main process's
# processor ticks and peak memory in NAME.samples.
grade() {
  local name=$1
  { time sh -c 'echo $$ >pid; exec "$@" >log 2>&1' - "$gpulab" class "$name.zip" --lab saxpy \
    --roster "$name.csv" --out "$name.out" --backend emulator --jobs 2; } 2>"$name.time" &
  while sleep 1 && awk '$1 == "VmHWM:" { print ticks, $2 } NR == 1 { ticks = $14 + $15 }' \
    "/proc/$(cat pid)/stat" "/proc/$(cat pid)/status" >>"$name.samples" 2>/dev/null; do :; done
  wait $! || { cat log && exit 1; }
}

cores=$(taskset -cp $$ | sed 's/.*: //; s/^\([0-9]*\)-.*/\1,\1+1/' | cut -d, -f1,2)
taskset -cp "${cores%,*},$((${cores#*,}))" $$ >/dev/null

make_class warm-up 1 1 && grade warm-up
make_class whole "$students" "$students" && grade whole
tasks=$("$gpulab" export whole.out --format json | awk '/"grader_seconds"/ { sum += $2 } END { print sum }')
read -r wall user system <whole.time
awk -v n="$students" -v wall="$wall" -v user="$user" -v sys="$system" -v tasks="$tasks" \
  -v hertz="$(getconf CLK_TCK)" '{ ticks = $1; peak[NR] = $2 / 1024 } END {
  own = tasks + ticks / hertz
  printf "class: %d submissions in %.0f s, with %.0f s of processor time (target: 1.6 s each, %.0f s)\n",
    n, wall, user + sys, 1.6 * n
  printf "class: the grader itself used %.1f%% of the time of compiling and running (target: under 10%%)\n",
    100 * own / (user + sys - own)
  printf "class: peak memory %.1f MiB after a tenth of the run, %.1f MiB at its end\n",
    peak[int(NR / 10) + 1], peak[NR] }' whole.samples

processor_seconds() { { time "$@" >/dev/null 2>&1; } 2>&1 | awk '{ print $2 + $3 }'; }
echo "class: similar took $(processor_seconds "$gpulab" similar whole.out --json) s of processor time (target: 60 s)"

for count in 300 3000; do
  make_class "import$count" "$count" "$count"
  make_class "export$count" "$count" 1 && grade "export$count"
  line="import $(processor_seconds "$gpulab" class "import$count.zip" --roster "import$count.csv" \
    --out "import$count.out" --dry-run) s"
  for format in csv json canvas junit; do
    line+=", $format $(processor_seconds "$gpulab" export "export$count.out" --format $format) s"
  done
  echo "class: $count students, in processor time: $line"
done
