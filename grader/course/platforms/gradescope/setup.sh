#!/bin/bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -eu
cd /autograder/source
tar -xzf kit.tar.gz
cd kit
sh grader/setup/setup.sh make build toolkit sandbox
make -s -j2

# The compiler runs as another user, to whom the source folder is closed.
if [ -d .toolkit ]; then
  mkdir -p /opt
  mv .toolkit /opt/cuda
  chmod -R a+rX /opt/cuda
fi

# Grading the starters fills the build cache, and proves the setup. They fail, with status 1.
OMP_NUM_THREADS=1 build/gpulab grade --backend emulator >/dev/null 2>&1 || [ $? = 1 ]
