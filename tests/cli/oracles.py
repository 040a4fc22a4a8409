"""Digests from other projects' libraries."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

FULL_MEMORY = 4
RANDOMX_ITEMS = 34078719


def by_librandomx(key, inputs):
    library = ctypes.CDLL("librandomx.so.0")
    for name in ("alloc_cache", "alloc_dataset", "create_vm"):
        getattr(library, f"randomx_{name}").restype = ctypes.c_void_p
    flags = library.randomx_get_flags()
    cache = ctypes.c_void_p(library.randomx_alloc_cache(flags))
    library.randomx_init_cache(cache, key, ctypes.c_size_t(len(key)))
    dataset = None
    if len(inputs) > 5000:
        flags |= FULL_MEMORY
        dataset = ctypes.c_void_p(library.randomx_alloc_dataset(flags))
        library.randomx_init_dataset(dataset, cache, *map(ctypes.c_ulong, (0, RANDOMX_ITEMS)))

    def hash_part(start):
        machine = ctypes.c_void_p(library.randomx_create_vm(flags, cache, dataset))
        digest = ctypes.create_string_buffer(32)
        digests = []
        for data in inputs[start : start + 100]:
            library.randomx_calculate_hash(machine, data, ctypes.c_size_t(len(data)), digest)
            digests.append(digest.raw.hex())
        library.randomx_destroy_vm(machine)
        return digests

    with ThreadPoolExecutor() as pool:
        parts = list(pool.map(hash_part, range(0, len(inputs), 100)))
    library.randomx_release_cache(cache)
    if dataset:
        library.randomx_release_dataset(dataset)
    return [digest for part in parts for digest in part]
