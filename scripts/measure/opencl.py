"""Just enough of OpenCL to time a kernel on one buffer."""

import ctypes
import time
from ctypes import byref, c_char_p, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

DEVICE_TYPES = {"cpu": 2, "gpu": 4, "accelerator": 8}
MAX_COMPUTE_UNITS, MAX_MEM_ALLOC_SIZE, MEM_READ_WRITE = 0x1002, 0x1010, 1
MAX_PLATFORMS = 16


class Device:
    """The first device of a type, with a program and a buffer of zeros."""

    def __init__(self, kind: str, source: str, most_bytes: int) -> None:
        self.loader = ctypes.CDLL("libOpenCL.so.1")
        self.device = self.find(kind)
        self.compute_units = self.number(MAX_COMPUTE_UNITS, c_uint32())
        self.bytes = min(most_bytes, self.number(MAX_MEM_ALLOC_SIZE, c_uint64()))
        context = self.create("Context", None, 1, byref(self.device), None, None)
        self.queue = self.create("CommandQueue", context, self.device, c_uint64(0))
        text = c_char_p(source.encode())
        self.program = self.create("ProgramWithSource", context, 1, byref(text), None)
        self.call("BuildProgram", self.program, 0, None, None, None, None)
        size = c_size_t(self.bytes)
        self.buffer = self.create("Buffer", context, c_uint64(MEM_READ_WRITE), size, None)
        zeros = (byref(c_uint32(0)), c_size_t(4), c_size_t(0), size)
        self.call("EnqueueFillBuffer", self.queue, self.buffer, *zeros, 0, None, None)

    def call(self, name: str, *arguments: Any) -> None:
        if code := getattr(self.loader, "cl" + name)(*arguments):
            raise OSError(f"cl{name} failed with {code}")

    def create(self, name: str, *arguments: Any) -> c_void_p:
        function, code = getattr(self.loader, "clCreate" + name), c_int32()
        function.restype = c_void_p
        handle = function(*arguments, byref(code))
        if code.value:
            raise OSError(f"clCreate{name} failed with {code.value}")
        return c_void_p(handle)

    def find(self, kind: str) -> c_void_p:
        platforms, device = (c_void_p * MAX_PLATFORMS)(), c_void_p()
        count = c_uint32()
        self.call("GetPlatformIDs", MAX_PLATFORMS, platforms, byref(count))
        wanted = c_uint64(DEVICE_TYPES[kind])
        for platform in platforms[: count.value]:
            if self.loader.clGetDeviceIDs(c_void_p(platform), wanted, 1, byref(device), None) == 0:
                return device
        raise OSError(f"OpenCL has no {kind}")

    def number(self, name: int, value: c_uint32 | c_uint64) -> int:
        size = c_size_t(ctypes.sizeof(value))
        self.call("GetDeviceInfo", self.device, name, size, byref(value), None)
        return value.value

    def launches_per_second(
        self, name: str, groups: int, group_size: int, numbers: list[int], seconds: float
    ) -> float:
        """The kernel takes the buffer, and then `numbers`."""
        kernel = self.create("Kernel", self.program, name.encode())
        for index, value in enumerate([self.buffer, *map(c_uint32, numbers)]):
            self.call("SetKernelArg", kernel, index, c_size_t(ctypes.sizeof(value)), byref(value))
        shape = (1, None, byref(c_size_t(groups * group_size)), byref(c_size_t(group_size)))

        def launch() -> None:
            self.call("EnqueueNDRangeKernel", self.queue, kernel, *shape, 0, None, None)
            self.call("Finish", self.queue)

        launch()  # may compile
        start, count = time.monotonic(), 0
        while not count or time.monotonic() - start < seconds:
            launch()
            count += 1
        return count / (time.monotonic() - start)
