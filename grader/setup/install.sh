#!/bin/sh
# install.sh BUILD [--without-downloads]: installs the programs of that folder, the kit without its
# solutions and tests, and what set-up downloaded, below $DESTDIR$PREFIX. Run it from the kit's top
# folder.
# install.sh --remove: undoes that.
#
# Neither touches a file that was added to the installed kit or changed there. They know one by the
# checksums in .installed.
set -eu
umask 022
prefix=${DESTDIR:-}${PREFIX:?}
case $prefix in /*) ;; *) prefix=$PWD/$prefix ;; esac
kit=$prefix/lib/gpulab
link=$prefix/bin/gpulab
link_target=../lib/gpulab/bin/gpulab
manual=$prefix/share/man/man1/gpulab.1
completion=$prefix/share/bash-completion/completions/gpulab

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
trap 'exit 3' INT TERM HUP

# checksums [TEST...]: of the files below the current folder that pass those tests of find's.
checksums() { find . -type f ! -path ./.installed "$@" -exec sha256sum -z {} + | sort -z; }

# Release 0.1.0 kept no checksums. It wrote the completion last, so what is newer is the user's.
installed_checksums() {
  if [ -f .installed ]; then
    cat .installed
  elif [ -f "$completion" ]; then
    checksums ! -newercc "$completion"
  fi
}

remove_untouched_files() (
  cd "$kit" 2>/dev/null || return 0
  installed_checksums | sort -z >"$stage/installed"
  checksums | comm -z -12 - "$stage/installed" | cut -z -c 67- >"$stage/untouched"
  xargs -0 rm -f <"$stage/untouched"
  # These are of use only as a whole.
  rm -f bin/gpulab bin/gpulab-device
  for folder in .toolkit .tools; do
    # `gpulab setup` may have filled it since, and then its files stay, with their links.
    [ ! -d $folder ] || [ -n "$(find $folder -type f -print -quit)" ] || rm -r $folder
  done
  xargs -0 -r dirname -z <"$stage/untouched" | sort -zur | sed -z 's|^\./||; /^\.$/d' |
    xargs -0 -r rmdir -p 2>/dev/null || true
)

list_kept_files() {
  kept=$(cd "$kit" && find . ! -type d ! -path ./.installed | sort |
    sed 's|^\./|  |; s,^\(  \.tool\(kit\|s\)/\).*,\1,' | uniq)
  [ -z "$kept" ] || printf 'Kept in %s, as they were added or changed there:\n%s\n' "$kit" "$kept"
}

# conda-forge's gcc names its own folder in its specs files.
copy_download() {
  [ -d "$1" ] || return 0
  cp -R "$1" "$new"
  final=$(realpath -ms "$PREFIX/lib/gpulab/$1" | sed 's/[|&\\]/\\&/g')
  find "$new/$1" -path '*/lib/gcc/*' -name '*specs' -type f \
    -exec sed -i "s|/[^ ,]*/\\$1/|$final/|g" {} +
}

is_our_link() { [ "$(readlink "$link")" = $link_target ]; }

if [ "$1" = --remove ]; then
  [ -d "$kit" ] || exit 0
  remove_untouched_files
  if is_our_link; then rm "$link"; fi
  rm -f "$manual" "$completion" "$kit/.installed"
  rmdir "$kit" 2>/dev/null || list_kept_files
  exit 0
fi

build=$1
if { [ -e "$link" ] || [ -L "$link" ]; } && ! is_our_link; then
  echo "install: $link is there already, and is not ours; move it, or choose another PREFIX" >&2
  exit 2
fi

# With a cache of its own, `sudo make install` leaves none of root's files in the user's.
new=$stage/kit
GPULAB_KIT=. GPULAB_CACHE=${GPULAB_CACHE:-$stage/cache} "$build/gpulab-pack" installed "$new"
if [ "${2:-}" != --without-downloads ]; then
  copy_download .toolkit
  copy_download .tools
fi
install -D -m 755 -t "$new/bin" "$build/gpulab" "$build/gpulab-device"
chmod -R a+rX "$new"
sh grader/setup/man-page.sh "$build/gpulab" >"$stage/manual"

mkdir -p "$kit" "$prefix/bin"
remove_untouched_files
list_kept_files
# The kit's version of a file that was changed goes beside it, and stays ours under both names.
(cd "$kit" && find . ! -type d ! -name '*.new') | while IFS= read -r file; do
  if [ -f "$new/$file" ] && ! cmp -s "$new/$file" "$kit/$file"; then
    cp "$new/$file" "$new/$file.new"
    echo "The kit's own ${file#./} is beside it, as ${file##*/}.new"
  fi
done
(cd "$new" && checksums) >"$stage/checksums"
mv "$stage/checksums" "$kit/.installed"
tar -c -C "$new" . | tar -x -C "$kit" --skip-old-files --no-same-owner --no-same-permissions

ln -sf $link_target "$link"
install -D -m 644 "$stage/manual" "$manual"
install -D -m 644 grader/setup/completion.bash "$completion"
echo "Installed $link. Next: gpulab doctor"
