#!/usr/bin/env bash
# Runs Python for another platform, with this checkout installed. It needs Debian 12 and micromamba.
#
#   scripts/emulated.sh windows|arm install    sets up the emulator, or installs the checkout again
#   scripts/emulated.sh windows|arm ARGUMENT...
set -euo pipefail
platform=$1
shift
root=$(cd "$(dirname "$0")/.." && pwd)
home=${XDG_CACHE_HOME:-$HOME/.cache}/fxreel-emulated/$platform
[ "$(id -u)" -eq 0 ] && sudo="" || sudo=sudo

case $platform in
windows)
    export WINEPREFIX=$home/wine WINEDEBUG=-all WINEPATH="Z:$home/python/Library/bin"
    export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree=;mshtml=;winedbg.exe="  # numpy needs the real C runtime
    debian=(wine wine64 xvfb gcc-mingw-w64-x86-64-win32)
    conda=(--platform win-64)
    wheels=(--python-platform x86_64-pc-windows-msvc --target "$home/python/Lib/site-packages")
    extras="[dev]" more=()
    ;;
arm)
    export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
    debian=(qemu-user libc6-arm64-cross libstdc++6-arm64-cross)
    conda=(--platform linux-aarch64)
    wheels=(--python-platform aarch64-manylinux_2_34 --target "$home/python/lib/python3.12/site-packages")
    extras="" more=(hypothesis pytest pytest-xdist)
    ;;
esac

set_up() {
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${debian[@]}"
    micromamba create -qy -p "$home/python" "${conda[@]}" -c conda-forge python=3.12
    if [ "$platform" = arm ]; then
        # With this as its own name, Python can start itself again.
        printf '#!/bin/sh\nexec qemu-aarch64 -0 "$0" "$0"3.12 "$@"\n' >"$home/launcher"
        install "$home/launcher" "$home/python/bin/python"
        return
    fi
    # Wine 8 has neither what _wmi calls, nor the library where Rust finds random bytes.
    rm "$home/python/DLLs/_wmi.pyd"
    echo 'unsigned char SystemFunction036(void *, unsigned);
          __declspec(dllexport) int ProcessPrng(void *to, unsigned long long n) { return SystemFunction036(to, n); }' |
        x86_64-w64-mingw32-gcc -shared -xc - -ladvapi32 -o "$home/python/bcryptprimitives.dll"
    wine winecfg -v win10
}

if [ "$1" = install ]; then
    [ -e "$home/is-set-up" ] || { set_up && touch "$home/is-set-up"; }
    "$root/.venv/bin/python" -m pip install --quiet uv  # unlike pip, it reads another platform's markers
    rm -rf "$root/build" "$home/wheel"
    "$root/.venv/bin/python" -m build --wheel --no-isolation --outdir "$home/wheel" "$root" >/dev/null 2>&1
    exec "$root/.venv/bin/uv" pip install --quiet --python-version 3.12 --only-binary :all: "${wheels[@]}" \
        --constraint "$root/constraints.txt" --reinstall-package fxreel "$(echo "$home"/wheel/*.whl)$extras" "${more[@]}"
elif [ "$platform" = windows ]; then
    xvfb-run -a wine "$home/python/python.exe" "$@" 2>&1 | cat  # it cannot write to a plain file
else
    # Without binfmt_misc, it cannot start another ARM program, so ffmpeg is the host's.
    IMAGEIO_FFMPEG_EXE=$("$root/.venv/bin/python" -c 'import imageio_ffmpeg as f; print(f.get_ffmpeg_exe())') \
        exec "$home/python/bin/python" "$@"
fi
