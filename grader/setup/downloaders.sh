# shellcheck shell=sh
# The part of setup.sh that downloads with no need for root: from conda-forge, from PyPI, and from
# the system's own package sources. Each tool keeps its files in $DOWNLOADS, which is then removed.
DOWNLOADS=$PWD/.downloads-$$

plan=""

# add_to_plan FOLDER SIZE WHAT
add_to_plan() { plan=$(printf '%s\n  %-10s %7s  %s' "$plan" "$1" "$2" "$3"); }

show_plan() {
  [ -n "$plan" ] || return 0
  (keep_caches_in_downloads) || exit
  say "this will download, into $PWD:$plan"
  plan=""
}

# Each tool is run in a subshell, and so sets this up afresh.
keep_caches_in_downloads() {
  mkdir -p "$DOWNLOADS" || fail "cannot write to $PWD; its owner must do this, as with sudo"
  export XDG_CACHE_HOME="$DOWNLOADS/cache" CONDA_PKGS_DIRS="$DOWNLOADS/conda" \
    MAMBA_ROOT_PREFIX="$DOWNLOADS/mamba"
}

# apt with lists of its own, since the system's may be stale or absent.
own_apt() {
  apt-get -qq -o Dir::State::Lists="$DOWNLOADS/apt" -o Dir::Cache="$DOWNLOADS/apt" \
    -o APT::Sandbox::User="$(id -un)" "$@"
}

# unpack_system_packages FOLDER PACKAGE...: their files, without their dependencies.
unpack_system_packages() (
  folder=$1
  shift
  mkdir -p "$folder" "$DOWNLOADS/apt/partial" && cd "$folder" || exit
  if has_program apt-get; then
    own_apt update 2>/dev/null || true # one unreachable source need not stop us
    own_apt download "$@" || exit
    for package in *.deb; do dpkg-deb --extract "$package" . || exit; done
  else
    dnf --quiet download --arch "$(uname -m)" "$@" || exit
    for package in *.rpm; do bsdtar -xf "$package" || exit; done
  fi
)

# Red Hat's python3 is old, and has newer ones beside it.
find_python() {
  for python in python3 python3.13 python3.12 python3.11 python3.9; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 9))' 2>/dev/null; then return; fi
  done
  return 1
}

has_pip() { find_python && "$python" -m pip --version >/dev/null 2>&1; }

# Debian and Ubuntu leave pip out of Python, but it runs from the wheel that they package.
get_pip() {
  if has_pip; then return; fi
  if can_install_system_packages; then
    install_system_packages " python3-pip ca-certificates"
    find_python
  elif find_python && has_program apt-get; then
    say "downloading pip from your system's packages, to download the rest with (2 MB)"
    unpack_system_packages "$DOWNLOADS/pip" python3-pip-whl || fail "could not download pip"
    PYTHONPATH=$(find "$DOWNLOADS/pip" -name 'pip-*.whl')
    export PYTHONPATH
  else
    fail "this needs Python 3.9 or later with pip, or micromamba, mamba or conda, on PATH"
  fi
}

# pip_unpack FOLDER REQUIREMENT...
pip_unpack() {
  get_pip
  (
    keep_caches_in_downloads
    PIP_ROOT_USER_ACTION=ignore "$python" -m pip install --quiet --no-deps --no-cache-dir \
      --only-binary=:all: --target "$@"
  )
}

# rattler is the conda community's own library. It can crash while Python shuts down.
INSTALL_MICROMAMBA='
import asyncio, os, sys
from rattler import VirtualPackage, install, solve
async def main():
    found = await solve(["conda-forge"], ["micromamba"], virtual_packages=VirtualPackage.detect())
    await install(found, sys.argv[1], show_progress=False)
    os._exit(0)
asyncio.run(main())'

get_micromamba() {
  if has_program micromamba; then return; fi
  prefix=$DOWNLOADS/micromamba
  if conda=$(command -v mamba || command -v conda); then
    say "downloading micromamba from conda-forge, to download the rest with (7 MB)"
    (keep_caches_in_downloads && "$conda" create --yes --quiet --prefix "$prefix" \
      --override-channels --channel conda-forge micromamba >/dev/null)
  else
    say "downloading py-rattler from PyPI and micromamba from conda-forge, to download the rest" \
      "with (about 40 MB)"
    pip_unpack "$DOWNLOADS/rattler" py-rattler && (keep_caches_in_downloads &&
      PYTHONPATH=$DOWNLOADS/rattler "$python" -c "$INSTALL_MICROMAMBA" "$prefix")
  fi || fail "could not download micromamba"
  PATH=$PATH:$prefix/bin
}

# conda_install FOLDER [OPTION...] PACKAGE...
conda_install() (
  keep_caches_in_downloads
  prefix=$(realpath -m "$1") action=install
  shift
  [ -d "$prefix/conda-meta" ] || action=create
  micromamba $action --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
)

# plan_conda_install FOLDER WHAT PACKAGES
plan_conda_install() {
  case $PWD in *[[:space:]]*) fail "conda-forge's programs cannot be put in $PWD: move the kit to" \
    "a folder with no space in its path" ;; esac
  get_micromamba
  # .tools/ is added to, but .toolkit/ is replaced.
  if [ "$1" = .tools ] && [ -d .tools/conda-meta ]; then base=$1; else base=$DOWNLOADS/empty; fi
  # shellcheck disable=SC2086 # a list of words
  answer=$(conda_install "$base" --dry-run $3 2>&1) ||
    fail "conda-forge cannot give $2: $(echo "$answer" | tail -n 15)"
  add_to_plan "$1/" "$(echo "$answer" | sed -n 's/.*Total download: *\([0-9.]*\) */\1 /p')" \
    "$2, from conda-forge"
}
