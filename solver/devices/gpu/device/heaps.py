"""Asking Vulkan how much of a card's memory is free, which wgpu does not tell.

The structures are those of vulkan_core.h, with Python's names for their members.
"""

import ctypes
import sys
from ctypes import Structure, byref, c_char, c_uint32, c_uint64, c_void_p
from typing import NamedTuple

_LOADER = "vulkan-1.dll" if sys.platform == "win32" else "libvulkan.so.1"
_VERSION_1_1 = 1 << 22 | 1 << 12
# Each structure starts with a number that tells its type.
_APPLICATION, _INSTANCE, _MEMORY, _BUDGET = 0, 1, 1_000_059_006, 1_000_237_000
_DEVICE_LOCAL = 1
_MOST_TYPES, _MOST_HEAPS, _MOST_CARDS = 32, 16, 64


class Heap(NamedTuple):
    is_on_card: bool
    budget: int  # the bytes that this process may use, beside what other programs hold


class _Application(Structure):
    _fields_ = (
        ("type", c_uint32),
        ("next", c_void_p),
        ("name", c_void_p),
        ("version", c_uint32),
        ("engine_name", c_void_p),
        ("engine_version", c_uint32),
        ("api_version", c_uint32),
    )


class _InstanceInfo(Structure):
    _fields_ = (
        ("type", c_uint32),
        ("next", c_void_p),
        ("flags", c_uint32),
        ("application", c_void_p),
        ("layer_count", c_uint32),
        ("layers", c_void_p),
        ("extension_count", c_uint32),
        ("extensions", c_void_p),
    )


class _Properties(Structure):
    _fields_ = (
        ("api_version", c_uint32),
        ("driver_version", c_uint32),
        ("vendor", c_uint32),
        ("device", c_uint32),
        ("unread", c_char * 808),  # The whole has 824 bytes.
    )


class _Heap(Structure):
    _fields_ = (("size", c_uint64), ("flags", c_uint32))


class _Memory(Structure):
    _fields_ = (
        ("type", c_uint32),
        ("next", c_void_p),
        ("type_count", c_uint32),
        ("types", c_uint32 * 2 * _MOST_TYPES),
        ("heap_count", c_uint32),
        ("heaps", _Heap * _MOST_HEAPS),
    )


class _Budget(Structure):
    _fields_ = (
        ("type", c_uint32),
        ("next", c_void_p),
        ("budgets", c_uint64 * _MOST_HEAPS),
        ("usages", c_uint64 * _MOST_HEAPS),
    )


def heaps_of(vendor: int, device: int) -> list[Heap]:
    """List the heaps of the first card with these PCI numbers, if Vulkan 1.1 knows one."""
    try:
        vulkan = ctypes.CDLL(_LOADER)
    except OSError:
        return []
    application = _Application(type=_APPLICATION, api_version=_VERSION_1_1)
    info = _InstanceInfo(type=_INSTANCE, application=ctypes.addressof(application))
    instance = c_void_p()
    if vulkan.vkCreateInstance(byref(info), None, byref(instance)):
        return []
    try:
        cards, count = (c_void_p * _MOST_CARDS)(), c_uint32(_MOST_CARDS)
        if vulkan.vkEnumeratePhysicalDevices(instance, byref(count), cards) < 0:
            return []
        for card in map(c_void_p, cards[: count.value]):
            vulkan.vkGetPhysicalDeviceProperties(card, byref(found := _Properties()))
            if (found.vendor, found.device) == (vendor, device):
                return _read_heaps(vulkan, card) if found.api_version >= _VERSION_1_1 else []
        return []
    finally:
        vulkan.vkDestroyInstance(instance, None)


def _read_heaps(vulkan: ctypes.CDLL, card: c_void_p) -> list[Heap]:
    """List the heaps. Without VK_EXT_memory_budget the budgets stay 0, so the sizes stand in."""
    budget = _Budget(type=_BUDGET)
    memory = _Memory(type=_MEMORY, next=ctypes.addressof(budget))
    vulkan.vkGetPhysicalDeviceMemoryProperties2(card, byref(memory))
    heaps = memory.heaps[: memory.heap_count]
    budgets = budget.budgets if any(budget.budgets) else [each.size for each in heaps]
    return [Heap(bool(each.flags & _DEVICE_LOCAL), budgets[k]) for k, each in enumerate(heaps)]
