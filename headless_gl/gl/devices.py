"""The machine's EGL devices, and which of them to draw on."""

import ctypes
import os
from dataclasses import dataclass

from fxreel.errors import InputError, MachineError

VARIABLE = "FXREEL_DEVICE"
_EXTENSIONS, _RENDERER, _DRM_FILE = 0x3055, 0x335F, 0x3233


@dataclass(frozen=True)
class Device:
    index: int
    name: str
    is_gpu: bool


def find_devices() -> list[Device]:
    """Return nothing where EGL cannot say."""
    try:
        address_of = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
    except OSError:
        return []
    address_of.restype, pointer = ctypes.c_void_p, ctypes.c_void_p
    addresses = address_of(b"eglQueryDevicesEXT"), address_of(b"eglQueryDeviceStringEXT")
    if not all(addresses):
        return []
    list_all = ctypes.CFUNCTYPE(ctypes.c_uint, ctypes.c_int, pointer, pointer)(addresses[0])
    ask = ctypes.CFUNCTYPE(ctypes.c_char_p, pointer, ctypes.c_int)(addresses[1])
    handles, count, devices = (pointer * 64)(), ctypes.c_int(), []
    list_all(len(handles), handles, ctypes.byref(count))
    for index, handle in enumerate(handles[: count.value]):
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
