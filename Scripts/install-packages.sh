#!/bin/sh
# Installs the Debian packages that the build needs, and any named ones, if it may. Otherwise prints the line to run.
set -eu
python=${PYTHON:-python3}
wanted="make g++ cmake ninja-build libssl-dev libsodium-dev libgmp-dev $*"
command -v "$python" >/dev/null || wanted="$wanted python3"
"$python" -c 'import ensurepip' 2>/dev/null || wanted="$wanted python3-venv"
"$python" -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ||
  wanted="$wanted python3-dev"

if ! command -v dpkg-query >/dev/null; then
  echo "This system has no dpkg. The build needs what Debian calls: $wanted" >&2
  exit 0
fi

missing=
for package in $wanted; do
  dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" = 0 ]; then
  as_root=
elif sudo -n true 2>/dev/null; then
  as_root="sudo -n"
else
  printf 'Some packages are missing. Run this, and then try again:\n  sudo apt-get install%s\n' "$missing" >&2
  exit 2
fi
echo "Installing$missing" >&2
$as_root apt-get update -qq >&2
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing >&2
