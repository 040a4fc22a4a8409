"""Digests from other projects' libraries."""

import ctypes
import hashlib
from concurrent.futures import ThreadPoolExecutor

from harness import run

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


def by_libargon2(blob, memory_kib, passes):
    digest = ctypes.create_string_buffer(32)
    sizes = [ctypes.c_size_t(size) for size in (len(blob), 16, 32)]
    library = ctypes.CDLL("libargon2.so.1")
    library.argon2id_hash_raw(passes, memory_kib, 1, blob, sizes[0], blob, sizes[1], digest, sizes[2])
    return digest.raw.hex()


def outputs_of(algorithm, blob, seed):
    if algorithm in ("rx/0", "rx/test"):
        return by_librandomx(bytes.fromhex(seed), [blob])
    if algorithm == "rx/2":
        # Debian's librandomx is older than rx/2.
        line = f"{blob.hex()} {seed}"
        digest = run("hash", "-a", "rx/2", "-H", "cpu-ref", stdin=line).stdout.split()[1]
        return [hashlib.blake2b(blob + bytes.fromhex(digest), digest_size=32).hexdigest(), digest]
    if algorithm == "fake/coin":
        return [hashlib.blake2b(blob, digest_size=32).hexdigest()]
    presets = {"argon2/chukwa": (512, 3), "argon2/chukwav2": (1024, 4), "argon2/ninja": (256, 4)}
    return [by_libargon2(blob, *presets[algorithm])]
