#!/usr/bin/env bash
# Install the .deb into a Debian with no Python and no compiler, use it there as an ordinary user
# with no network, upgrade it, remove it, and then use the portable archive.
#
#   sudo packaging/prove-linux.sh DIST MODELS WORK [PYTEST ARGS]
#
# It needs debootstrap, Xvfb, xdotool and ImageMagick. Screenshots are left in WORK/pictures.
set -euo pipefail
if [ $# -lt 3 ]; then
    sed -n '2,7s/^# \?//p' "$0" >&2
    exit 2
fi
# Its mounts end with it, so removing WORK can never reach through one.
[ "${OWN_MOUNTS:-}" ] || OWN_MOUNTS=1 exec unshare --mount "$BASH" "$0" "$@"

clone=$(realpath "$(dirname "$0")/..")
dist=$(realpath "$1") models=$(realpath "$2") work=$(realpath -m "$3")
shift 3
root=$work/root shared=$work/shared
display=${PROOF_DISPLAY:-:99}
deb=("$dist"/stargrove_*_amd64.deb) archive=("$dist"/stargrove-*-linux-x86_64.tar.xz)

say() { printf '\n== %s\n' "$*"; }
fail() { echo "FAILED: $*" >&2; exit 1; }
inside() { chroot "$root" env DEBIAN_FRONTEND=noninteractive LC_ALL=C PATH=/usr/sbin:/usr/bin "$@"; }
apt_get() { inside apt-get -y -qq -o Dpkg::Use-Pty=0 --no-install-recommends "$@" >>"$work/apt.log"; }
as_user() { unshare --net chroot --userspec=user:user "$root" env -i HOME=/home/user PATH=/usr/bin "$@"; }
still_there() { as_user "$1" sessions | grep "Kept through it all" || fail "the user's data is gone"; }

# The tests run out here, where Python is, and reach the program through this.
use() {
    local program=$1
    shift
    cat >"$work/stargrove" <<END
#!/bin/sh
chown -R 1000:1000 .
exec chroot --userspec=user:user "$root" /usr/bin/env -C "\$PWD" -u LANG -u LC_ALL -u LC_CTYPE \\
    HOME=/home/user USER=user PATH=/usr/bin "$program" "\$@"
END
    chmod +x "$work/stargrove"
    # shellcheck disable=SC2016
    STARGROVE_PROGRAM=$work/stargrove STARGROVE_MODELS_DIR=$models STARGROVE_PICTURES=$work/pictures \
        TMPDIR=$shared DISPLAY=$display unshare --net \
        sh -c 'ip link set lo up && exec "$@"' - \
        "$clone/.venv/bin/pytest" -q "$clone/tests/installers/test_installed.py" "$@"
}

say "A clean Debian"
mkdir -p "$work/packages" "$work/pictures" "$shared"
if [ ! -d "$work/base" ]; then
    debootstrap --variant=minbase bookworm "$work/unfinished" >"$work/debootstrap.log"
    mv "$work/unfinished" "$work/base"
fi
rm -rf --one-file-system "$root" "$work/newer" "$work/apt.log"
cp -a "$work/base" "$root"
cp /etc/hosts /etc/resolv.conf "$root/etc/"
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/quick"
Xvfb "$display" -screen 0 1400x900x24 -nolisten tcp 2>/dev/null &
xvfb=$!
trap 'kill "$xvfb"' EXIT
for folder in /dev /proc /sys /tmp/.X11-unix "$shared"; do
    mkdir -p "$folder" "$root$folder"
    mount --rbind "$folder" "$root$folder"
done
mount --bind "$work/packages" "$root/var/cache/apt/archives"
inside useradd --create-home --uid 1000 user

say "Installing ${deb[0]}"
cp "${deb[0]}" "$root/tmp/stargrove.deb"
apt_get update
apt_get install /tmp/stargrove.deb
as_user stargrove self-test
as_user stargrove sessions create --title "Kept through it all" >/dev/null
apt_get install git # recommended, for agents
for tool in python python3 cc gcc g++ clang; do
    [ ! -e "$root/usr/bin/$tool" ] || fail "$tool is installed"
done
use stargrove "$@"

say "Upgrading"
dpkg-deb --raw-extract "${deb[0]}" "$work/newer"
sed -i 's/^Version: .*/&+1/' "$work/newer/DEBIAN/control"
dpkg-deb -Znone --build "$work/newer" "$root/tmp/newer.deb" >/dev/null
apt_get install /tmp/newer.deb
inside dpkg-query --show stargrove | grep '+1$' || fail "it was not upgraded"
still_there stargrove

say "Removing"
apt_get purge stargrove
if [ -e "$root/opt/stargrove" ] || [ -L "$root/usr/bin/stargrove" ]; then
    fail "files were left"
fi

say "The portable archive, on the same data"
mkdir "$root/home/user/我的 programs"
tar -xf "${archive[0]}" -C "$root/home/user/我的 programs"
still_there "/home/user/我的 programs/stargrove/stargrove"
use "/home/user/我的 programs/stargrove/stargrove" -k "checks_itself or chats or window"

say "All is well. Look at $work/pictures."
