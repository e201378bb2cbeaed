#!/bin/sh
# Unpacks some of Debian unstable's packages, with all that they need, into a folder:
#   sh tools/unpack-unstable.sh FOLDER PACKAGE...
# It needs no root, and leaves the system as it is.
set -eu
folder=$1
shift

# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 2>/dev/null | head -n 1)
if [ -z "$mirror" ]; then
    echo "These come from Debian's mirror: $*. Use Debian, and run apt-get update first." >&2
    exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$folder"
touch "$work/status"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$work/sources"
apart() {
    apt-get -qq -o Dir::Etc::SourceList="$work/sources" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$work/lists" -o Dir::State::Status="$work/status" \
        -o Dir::Cache="$work/cache" -o APT::Sandbox::User="$(id -un)" "$@"
}

echo "Unpacking $* into $folder"
apart update
apart install --yes --download-only --no-install-recommends "$@"
for package in "$work"/cache/archives/*.deb; do
    dpkg-deb --extract "$package" "$folder"
done
