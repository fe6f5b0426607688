"""The machine's EGL devices, and which of them to draw on."""

import ctypes
import os
from contextlib import suppress
from threading import Thread
from typing import Any

from msgspec import Struct

from fxreel.errors import FxreelError, InputError, MachineError

VARIABLE = "FXREEL_DEVICE"
_EXTENSIONS, _RENDERER, _DRM_FILE = 0x3055, 0x335F, 0x3233
_PLATFORM_DEVICE, _POINTER = 0x313F, ctypes.c_void_p


class NoOpenGL(MachineError):
    """No context can be made on this machine."""


class Device(Struct, frozen=True):
    index: int
    name: str
    is_gpu: bool


def _egl(name: str, returns: Any, *takes: Any) -> Any:
    """Raises OSError where EGL, or this function, is missing."""
    address_of = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
    address_of.restype = _POINTER
    if not (address := address_of(name.encode())):
        raise OSError(name)
    return ctypes.CFUNCTYPE(returns, *takes)(address)


def _handles() -> list[int | None]:
    handles, count = (_POINTER * 64)(), ctypes.c_int()
    list_all = _egl("eglQueryDevicesEXT", ctypes.c_uint, ctypes.c_int, _POINTER, _POINTER)
    list_all(len(handles), handles, ctypes.byref(count))
    return handles[: count.value]


def find_devices() -> list[Device]:
    """Return nothing where EGL cannot say."""
    try:
        handles = _handles()
        ask = _egl("eglQueryDeviceStringEXT", ctypes.c_char_p, _POINTER, ctypes.c_int)
    except OSError:
        return []
    devices = []
    for index, handle in enumerate(handles):
        is_gpu = b"EGL_MESA_device_software" not in (ask(handle, _EXTENSIONS) or b"")
        name = ask(handle, _RENDERER) or ask(handle, _DRM_FILE) or b"unnamed" if is_gpu else b"Mesa"
        devices.append(Device(index, name.decode(errors="replace"), is_gpu))
    return devices


def candidates(devices: list[Device]) -> list[int]:
    """Return the indices to try, the best first."""
    choice = os.environ.get(VARIABLE, "").strip().lower() or "auto"
    if choice == "auto":
        return [device.index for device in sorted(devices, key=lambda d: not d.is_gpu)] or [0]
    if choice in ("gpu", "cpu"):
        if found := [device.index for device in devices if device.is_gpu == (choice == "gpu")]:
            return found
        raise MachineError(f"--device {choice}: there is none; `fxreel doctor` lists the devices")
    if choice not in (str(device.index) for device in devices):
        raise InputError(f"--device {choice}: give auto, gpu, cpu or a number from `fxreel doctor`")
    return [int(choice)]


def prepare_environment() -> None:
    if "LP_NATIVE_VECTOR_WIDTH" in os.environ and "MESA_SHADER_CACHE_DIR" not in os.environ:
        # Mesa 22 would take code of another width from its cache, and crash.
        os.environ.setdefault("MESA_SHADER_CACHE_DISABLE", "true")


def preload_driver() -> None:
    """Load the driver while Python imports. Creating the context reports what goes wrong."""
    prepare_environment()
    with suppress(OSError, IndexError, FxreelError):
        handle = _handles()[candidates(find_devices())[0]]
        display_of = _egl("eglGetPlatformDisplayEXT", _POINTER, ctypes.c_uint, _POINTER, _POINTER)
        initialize = _egl("eglInitialize", ctypes.c_uint, _POINTER, _POINTER, _POINTER)
        Thread(
            target=initialize, args=(display_of(_PLATFORM_DEVICE, handle, None), None, None)
        ).start()
