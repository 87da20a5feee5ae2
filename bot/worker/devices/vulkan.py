"""The adapters that WebGPU has on Linux. It does not say which it took, or that one is software."""

from __future__ import annotations

import ctypes
import uuid
from ctypes import byref, c_char, c_uint8, c_uint32, c_void_p
from typing import Any

INTEGRATED, DISCRETE, SOFTWARE = 1, 2, 4
VERSION_1_1 = 1 << 22 | 1 << 12
MOST_ADAPTERS = 64


def adapters(prefers_low_power: bool) -> list[dict[str, Any]]:
    """In WebGPU's order. Raises OSError without Vulkan's loader."""
    loader, instance = ctypes.CDLL("libvulkan.so.1"), c_void_p()
    application = _chained(0, None, names=c_void_p * 3, engine=c_uint32, api=c_uint32)
    application.api = VERSION_1_1
    request = _chained(1, None, flags=c_uint32, application=c_void_p, layers=c_void_p * 4)
    request.application = ctypes.addressof(application)
    if loader.vkCreateInstance(byref(request), None, byref(instance)):
        return []
    count, handles = c_uint32(MOST_ADAPTERS), (c_void_p * MOST_ADAPTERS)()
    failed = loader.vkEnumeratePhysicalDevices(instance, byref(count), handles)
    found = [] if failed else [_described(loader, each) for each in handles[: count.value]]
    order = [INTEGRATED, DISCRETE] if prefers_low_power else [DISCRETE, INTEGRATED]
    ranks = {kind: rank for rank, kind in enumerate([*order, SOFTWARE])}
    return sorted(found, key=lambda adapter: ranks.get(adapter["kind"], len(ranks)))


def _described(loader: Any, handle: int | None) -> dict[str, Any]:
    text, rest = c_char * 256, c_uint8 * 1024
    driver = _chained(1000196000, None, id=c_uint32, name=text, version=text, rest=rest)
    identity = _chained(1000071004, driver, uuid=c_uint8 * 16, rest=rest)
    own = _chained(1000059001, identity, ids=c_uint32 * 4, kind=c_uint32, name=text, rest=rest)
    loader.vkGetPhysicalDeviceProperties2(c_void_p(handle), byref(own))
    return {
        "kind": own.kind,
        "name": own.name.decode(),
        "uuid": str(uuid.UUID(bytes=bytes(identity.uuid))),
        "driver": driver.version.decode().partition(" (")[0],
    }


def _chained(code: int, following: Any, **fields: Any) -> Any:
    """Each of Vulkan's structures starts with its code and the address of the next."""

    class Structure(ctypes.Structure):
        _fields_ = (("code", c_uint32), ("following", c_void_p), *fields.items())

    return Structure(code, following and ctypes.addressof(following))
