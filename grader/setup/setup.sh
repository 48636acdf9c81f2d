#!/bin/sh
# Installs what the named goals need and this machine lacks; the goals are the cases at the end.
# System packages need root or sudo. nvcc goes into .toolkit/ and needs neither.
# It never touches a GPU driver. Run it from the kit's top folder.
set -eu

TOOLKIT_VERSION=13.0
missing=""

fail() {
  echo "setup: $*" >&2
  exit 3
}

has_program() { command -v "$1" >/dev/null 2>&1; }

# need_program PROGRAM PACKAGE
need_program() { has_program "$1" || missing="$missing $2"; }

# need_library HEADER LIBRARY PACKAGE
need_library() {
  printf '#include <setjmp.h>\n#include <stdarg.h>\n#include <stddef.h>\n#include <%s>\n%s\n' \
    "$1" 'int main(void) { return 0; }' |
    "${CC:-gcc}" -x c - "-l$2" -o /dev/null 2>/dev/null || missing="$missing $3"
}

# need_tex_file FILE PACKAGE
need_tex_file() { kpsewhich "$1" >/dev/null 2>&1 || missing="$missing $2"; }

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Debian starts a service as it installs it, unless this file forbids that.
POLICY=/usr/sbin/policy-rc.d

forbid_services() {
  [ ! -e $POLICY ] || return 0
  trap 'rm -f $POLICY' EXIT
  trap 'exit 3' INT TERM HUP
  printf '#!/bin/sh\nexit 101\n' >$POLICY
  chmod +x $POLICY
}

# Nor may they start at the next boot.
disable_services() {
  for package in $missing; do
    case $package in munge | slurmctld | slurmd)
      systemctl disable "$package" >/dev/null 2>&1 || true
      ;;
    esac
  done
}

install_missing_packages() {
  [ -n "$missing" ] || return 0
  has_program apt-get || fail "install your system's packages for:$missing (the names are Debian's)"
  [ "$(id -u)" = 0 ] || has_program sudo ||
    fail "there is no root or sudo here. Ask an administrator to run: apt-get install$missing"
  echo "setup: installing the system packages$missing"
  case $missing in *munge* | *slurm*) forbid_services ;; esac
  # One unreachable source need not stop us; the installation says if it does.
  as_root apt-get update -qq || true
  # shellcheck disable=SC2086 # a list of words
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    $missing >/dev/null || fail "could not install$missing"
  disable_services
}

has_nvcc() { sh grader/setup/find-nvcc.sh >/dev/null; }

# download_packages NAME REQUIREMENT...: unpacks NVIDIA's Python packages below $unpacked. The
# caller moves them into place last, so that an interrupted download leaves no half of anything.
download=build/toolkit-download
unpacked=$download/nvidia/cu${TOOLKIT_VERSION%%.*}
download_packages() {
  name=$1
  shift
  rm -rf "$download"
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --no-deps --no-cache-dir \
    --only-binary=:all: --target "$download" "$@" || fail "could not download $name"
}

install_toolkit() {
  [ -z "${NVCC:-}" ] || fail "NVCC is $NVCC, which is not an nvcc of CUDA 12 or later"
  echo "setup: installing NVIDIA's nvcc $TOOLKIT_VERSION into .toolkit/ (about 300 MB; no driver)"
  set --
  for part in cuda-nvcc cuda-crt nvvm cuda-runtime cuda-cccl cuda-profiler-api; do
    set -- "$@" "nvidia-$part==$TOOLKIT_VERSION.*"
  done
  download_packages nvcc "$@"
  rm -rf .toolkit
  mv "$unpacked" .toolkit
  rm -rf "$download"
  has_nvcc || fail "the nvcc in .toolkit/ does not run"
}

has_nvdisasm() {
  [ -x "$(sh grader/setup/find-nvcc.sh --toolkit)/bin/nvdisasm" ] ||
    [ -x .toolkit/bin/nvdisasm ] || has_program nvdisasm
}

# Estimates need it, and many toolkits come without. It reads older toolkits' code too.
install_nvdisasm() {
  echo "setup: installing NVIDIA's nvdisasm into .toolkit/ (5 MB)"
  download_packages nvdisasm "nvidia-cuda-nvdisasm~=$TOOLKIT_VERSION"
  mkdir -p .toolkit/bin
  mv "$unpacked/bin/nvdisasm" .toolkit/bin/
  rm -rf "$download"
}

wants_toolkit=false
for goal in "$@"; do
  case $goal in
  build)
    need_program gcc gcc
    need_program g++ g++
    need_program addr2line binutils
    need_library jansson.h jansson libjansson-dev
    need_library libiberty/demangle.h iberty libiberty-dev
    need_library ini.h inih libinih-dev
    need_library sqlite3.h sqlite3 libsqlite3-dev
    need_library sha2.h md libmd-dev
    need_library archive.h archive libarchive-dev
    need_library csv.h csv libcsv-dev
    need_library unicode/ucsdet.h icui18n libicu-dev
    need_library yaml.h yaml libyaml-dev
    need_library seccomp.h seccomp libseccomp-dev
    ;;
  toolkit)
    if ! has_nvcc || ! has_nvdisasm; then
      wants_toolkit=true
      python3 -m pip --version >/dev/null 2>&1 || missing="$missing python3-pip ca-certificates"
    fi
    ;;
  make) need_program make make ;;
  sandbox) need_program bwrap bubblewrap ;;
  zip) need_program zip zip ;;
  similar) need_program sim_c++ similarity-tester ;;
  test)
    need_library cmocka.h cmocka libcmocka-dev
    need_program git git
    need_program ctags-universal universal-ctags
    need_program bwrap bubblewrap
    need_program zip zip
    need_program unzip unzip
    need_program sim_c++ similarity-tester
    # The Slurm test starts these itself, and is skipped without root.
    if [ "$(id -u)" = 0 ]; then
      need_program munged munge
      need_program slurmctld slurmctld
      need_program slurmd slurmd
      need_program sbatch slurm-client
    fi
    ;;
  docs)
    need_program pandoc pandoc
    need_tex_file luaotfload.sty texlive-luatex
    need_tex_file unicode-math.sty texlive-latex-recommended
    need_tex_file lmodern.sty lmodern
    [ -f /usr/share/fonts/truetype/dejavu/DejaVuSerif-Italic.ttf ] || missing="$missing fonts-dejavu"
    ;;
  browser)
    # Ubuntu has Chromium only as a snap; without it, the tests that need it are skipped.
    if grep -qs '^ID=debian' /etc/os-release; then need_program chromium chromium; fi
    need_program clangd clangd
    ;;
  lint)
    # Other versions lay code out differently and have other checks.
    need_program clang-format-14 clang-format-14
    need_program clang-tidy-14 clang-tidy-14
    [ -d /usr/share/doc/libomp-14-dev ] || missing="$missing libomp-14-dev"
    need_program shellcheck shellcheck
    ;;
  *) fail "there is no goal $goal" ;;
  esac
done
install_missing_packages
if $wants_toolkit && ! has_nvcc; then install_toolkit; fi
if $wants_toolkit && ! has_nvdisasm; then install_nvdisasm; fi
