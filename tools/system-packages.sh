#!/bin/sh
# Installs the system packages that are missing, on Debian and its relatives.
#   run    what a virtual environment and a first run need
#   test   also the software drivers, the virtual screen and the other programs that tests run
set -eu

if [ "$1" = run ] && ! "${PYTHON:-python3}" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "Python 3.11 or later is needed. Name one like this: make demo PYTHON=python3.12" >&2
    exit 1
fi
command -v apt-get >/dev/null || exit 0

missing=""
need() {
    for package; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
}

has_vulkan_driver() {
    for manifest in /usr/share/vulkan/icd.d/*.json /etc/vulkan/icd.d/*.json; do
        [ -e "$manifest" ] && return 0
    done
    return 1
}

if [ "$1" = test ]; then
    need mesa-vulkan-drivers libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri
    # A real window for the viewer, with what GLFW loads to open one.
    need xvfb xauth xdotool openbox wmctrl x11-xserver-utils
    need libxcursor1 libxi6 libxinerama1 libxrandr2
    # The compilers and the browser that run the exports.
    need chromium cpp glslang-tools
    # The hosts that load them.
    need godot3 mpv ffmpeg
    command -v npm >/dev/null || need npm
else
    "${PYTHON:-python3}" -c 'import ensurepip' 2>/dev/null || need python3-venv
    need libvulkan1
    has_vulkan_driver || need mesa-vulkan-drivers
fi
[ -n "$missing" ] || exit 0

echo "Installing system packages:$missing"
sudo=""
if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || {
        echo "That needs root. Run this as root, then try again: apt-get install$missing" >&2
        exit 1
    }
    sudo=sudo
fi
# One unreachable repository should not stop packages that come from another.
$sudo apt-get update -qq || true
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
