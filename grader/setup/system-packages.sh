# shellcheck shell=sh
# The part of setup.sh that installs system packages, with apt.

# On a cluster sudo exists, but is not for its users. A .tools/ that has a compiler is kept to,
# since that compiler sees none of the system's libraries.
can_install_system_packages() {
  [ -z "${NO_ROOT:-}" ] && [ ! -e .tools/bin/gcc ] && has_program apt-get || return 1
  [ "$(id -u)" != 0 ] || return 0
  has_program sudo && { id -nG | grep -qwE 'sudo|admin' || sudo -n true 2>/dev/null; }
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Debian starts a service as it installs it, unless this file forbids that.
POLICY=/usr/sbin/policy-rc.d
has_set_policy=false

forbid_services() {
  [ ! -e $POLICY ] || return 0
  has_set_policy=true
  printf '#!/bin/sh\nexit 101\n' >$POLICY
  chmod +x $POLICY
}

allow_services() {
  if $has_set_policy; then rm -f $POLICY; fi
}

# Nor may they start at the next boot.
disable_services() {
  for package in $1; do
    case $package in munge | slurmctld | slurmd)
      systemctl disable "$package" >/dev/null 2>&1 || true
      ;;
    esac
  done
}

# install_system_packages " PACKAGE..."
# shellcheck disable=SC2086 # a list of words
install_system_packages() {
  [ -n "$1" ] || return 0
  say "these system packages are missing:$1"
  case $1 in *munge* | *slurm*) forbid_services ;; esac
  # One unreachable source need not stop us; the installation says if it does.
  as_root apt-get update -qq || true
  apt-get install -qq --no-install-recommends --print-uris $1 |
    awk '{ bytes += $3 } END { printf "setup: installing them (a download of %.0f MB)\n", bytes / 1e6 }'
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    $1 >/dev/null || fail "could not install$1. NO_ROOT=1 puts them in the kit's own folder instead"
  disable_services "$1"
}
