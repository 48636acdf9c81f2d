#!/bin/sh
# try-system.sh SYSTEM: makes that system's root file system from nothing, runs `make demo` and
# `gpulab doctor` on a copy of the kit there, and removes it. The systems are the cases below.
# It needs root, mmdebstrap and bubblewrap; for Arm also qemu-user-static 8 and Linux 6.7, and
# for Ubuntu its keyring, which is the package ubuntu-keyring there and on Debian 13.
# Run it from the kit's top folder. KEEP=1 keeps the file system, and MIRROR goes to mmdebstrap.
set -eu
system=${1:?name a system; see the cases in this script}
architecture=$(dpkg --print-architecture) packages=make,passwd prepare=true user=root settings=""
components=main
trial='make demo && build/gpulab doctor'

# card DRIVER CAPABILITY: set-up sees such a card; the grader finds no driver, and uses the emulator.
card() {
  prepare="printf '#!/bin/sh\necho $1, $2\n' >/usr/local/bin/nvidia-smi && chmod +x /usr/local/bin/nvidia-smi"
  trial='make demo && rm /usr/local/bin/nvidia-smi && build/gpulab doctor'
}

without_root() { user=student packages="$packages,python3,ca-certificates"; }

case $system in
debian-12)
  suite=bookworm
  trial="$trial && make dist && apt-get install -qq -y ./build/gpulab_*.deb >/dev/null &&
    cp -R solutions /tmp && cd /tmp && rm -r /home/kit && gpulab setup && gpulab grade saxpy --from solutions"
  ;;
debian-13) suite=trixie ;;
debian-13-driver-550) suite=trixie && card 550.163.01 6.1 ;;
debian-13-no-root) suite=trixie && without_root ;;
ubuntu-22.04) suite=jammy components=main,universe ;;
ubuntu-24.04) suite=noble components=main,universe ;;
ubuntu-26.04) suite=resolute components=main,universe ;;
like-rhel-8)
  # conda-forge's compiler then has the headers and the C library of RHEL 8.
  suite=bullseye settings=CONDA_OVERRIDE_GLIBC=2.28 packages=$packages,python3-pip && without_root
  ;;
arm64)
  suite=bookworm architecture=arm64
  trial='make setup && make -s -j2 CFLAGS=-O1 && build/gpulab doctor &&
    build/gpulab grade saxpy --from solutions'
  ;;
*) echo "try-system: there is no system $system" >&2 && exit 2 ;;
esac

root=$(mktemp -d "${TMPDIR:-/var/tmp}/gpulab-$system-XXXXXX")
holder=""

# Everything is mounted in namespaces that have ended by now.
clean_up() {
  [ -z "$holder" ] || kill "$holder"
  if [ -n "${KEEP:-}" ]; then echo "Kept $root"; else rm -rf --one-file-system "$root"; fi
}
trap clean_up EXIT
trap 'exit 3' INT TERM HUP

# A user namespace has a binfmt_misc of its own, so this machine's stays as it is.
start_emulating() {
  unshare --user --mount sleep infinity &
  holder=$!
  while [ "$(readlink /proc/$holder/ns/user)" = "$(readlink /proc/self/ns/user)" ]; do sleep 0.1; done
  for map in uid_map gid_map; do echo '0 0 65536' >/proc/$holder/$map; done
  nsenter --target $holder --user --mount sh -c 'cd /proc/sys/fs && mount -t binfmt_misc none binfmt_misc &&
    grep ^: /usr/lib/binfmt.d/qemu-aarch64.conf >binfmt_misc/register'
}

in_namespace() {
  if [ -n "$holder" ]; then nsenter --target "$holder" --user --mount "$@"; else unshare --mount "$@"; fi
}

# inside COMMAND...: with no more of our environment than it takes to reach the package sources.
inside() {
  # shellcheck disable=SC2046,SC2086 # lists of words
  in_namespace bwrap --bind "$root" / --proc /proc --dev /dev --ro-bind /sys /sys --cap-add ALL \
    --die-with-parent --chdir / /usr/bin/env -i PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin \
    HOME=/root SSL_CERT_FILE=/etc/host-certificates PIP_CERT=/etc/host-certificates \
    MAMBA_SSL_VERIFY=/etc/host-certificates $(env | grep -iE '^(https?|no)_proxy=' || true) $settings "$@"
}

[ "$architecture" = "$(dpkg --print-architecture)" ] || start_emulating
# shellcheck disable=SC2086 # it may be empty
in_namespace mmdebstrap --quiet --mode=root --variant=apt --architectures="$architecture" \
  --components=$components --include="$packages" --dpkgopt=force-unsafe-io --skip=check/qemu \
  "$suite" "$root" ${MIRROR:-}
chmod 755 "$root"
cp --remove-destination /etc/resolv.conf /etc/hosts "$root/etc"
cp "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}" "$root/etc/host-certificates"
inside sh -ec "$prepare"

mkdir "$root/home/kit"
tar -c --anchored --exclude=./build --exclude=./.git --exclude=./.toolkit --exclude=./.tools . |
  tar -x -C "$root/home/kit"
[ $user = root ] || inside sh -c "useradd --create-home $user && chown -R $user /home/kit"
inside setpriv --reuid=$user --regid=$user --clear-groups env HOME="$(inside sh -c "echo ~$user")" \
  sh -c "cd /home/kit && $trial"
echo "$system: passed"
