#!/bin/sh
# Installs Mesa's software OpenGL through apt, if the given fxreel cannot draw without it.
set -eu
fxreel=$1
packages="libegl1 libgl1 libgl1-mesa-dri"

"$fxreel" doctor >/dev/null 2>&1 && exit 0
if command -v apt-get >/dev/null 2>&1; then
    sudo=""
    [ "$(id -u)" -eq 0 ] || sudo="sudo"
    echo "fxreel cannot draw yet. Running: $sudo apt-get install $packages"
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $packages
fi
exec "$fxreel" doctor
