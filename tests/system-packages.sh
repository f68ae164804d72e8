#!/bin/sh
# Installs the real programs that the tests run against, or the packages named, unless they are there already.
set -eu

packages="dovecot-imapd isync offlineimap3 openssl chromium
aerc less emacs-nox mu4e neomutt notmuch tmux
xvfb xauth xdotool xfce4-notifyd trayer dbus dbus-x11 systemd desktop-file-utils fonts-dejavu-core
libegl1 libgl1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1
libxcb-render-util0 libxcb-shape0 thunderbird socat iproute2"
[ $# = 0 ] || packages="$*"

if ! command -v apt-get >/dev/null; then
    echo "The tests need your system's equivalents of these Debian packages:" $packages
    exit 0
fi

missing=""
for package in $packages; do
    dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep -q "ok installed" ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing what the tests need:$missing"
[ "$(id -u)" = 0 ] && as_root="" || as_root=sudo
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing

# Debian starts what it installs, but the tests run a Dovecot of their own, on loopback.
case "$missing" in
*dovecot*) [ ! -d /run/systemd/system ] || $as_root systemctl disable --now dovecot ;;
esac
