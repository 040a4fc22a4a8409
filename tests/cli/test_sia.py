"""opencl-blake2b against Python's BLAKE2b."""

import hashlib
import random

from harness import ON_GPU, Case, field, main, opencl, vectors

BLOCK = next(
    row for row in vectors("sia") if "block" in row["source"] and row["digest"].startswith("0" * 12)
)
HEADER = bytes.fromhex(BLOCK["input"])


def digest(data):
    return hashlib.blake2b(data, digest_size=32).hexdigest()


def with_nonce(nonce, blob=HEADER, offset=32, width=8, order="little"):
    return blob[:offset] + nonce.to_bytes(width, order) + blob[offset + width :]


class Sia(Case):
    def search(self, blob, *arguments, **options):
        return self.lines(
            "search",
            "-a",
            "sia",
            "--blob",
            blob.hex(),
            *arguments,
            *opencl("opencl-blake2b", **options),
        )

    def check(self, start, count, stride=1, difficulty=7, **options):
        target = f"{(2**256 - 1) // difficulty:064x}"
        nonces = range(start + -start % stride, start + count, stride)
        hits = [f"{n} {d}" for n in nonces if (d := digest(with_nonce(n))) <= target]
        self.assertTrue(hits)
        job = ("--start", start, "--count", count, "--stride", stride, "--difficulty", difficulty)
        self.assertTrue(self.search(HEADER, *job, **options) == hits)

    def test_any_length(self):
        source = random.Random(6)
        inputs = [source.randbytes(size) for size in (*range(300), 2**20)]
        text = "".join(field(data) + "\n" for data in inputs)
        digests = self.lines("hash", "-a", "sia", *opencl("opencl-blake2b", batch=33), stdin=text)
        self.assertEqual(digests, [digest(data) for data in inputs])

    def test_every_hit_is_found_across_the_carry_and_up_to_the_last_nonce(self):
        self.check(2**32 - 500, 1000, batch=333)
        self.check(2**64 - 1000, 1000, portable="yes")
        self.check(0, 40000, difficulty=1)

    def test_a_stride(self):
        self.check(2**32 - 10**6, 2 * 10**6, stride=1009)

    def test_all_256_bits_are_compared(self):
        own = int(digest(with_nonce(5)), 16)
        for target, count in ((own, 1), (own - 1, 0)):
            hits = self.search(HEADER, "--start", 5, "--count", 1, "--target", f"{target:064x}")
            self.assertEqual(len(hits), count)

    def test_a_nonce_anywhere_in_any_blob(self):
        for blob, offset in ((HEADER, 3), (HEADER * 3, 127)):
            hits = self.search(blob, "--nonce", f"{offset}:2:be", "--count", 300, "--difficulty", 1)
            self.assertEqual(
                hits, [f"{n} {digest(with_nonce(n, blob, offset, 2, 'big'))}" for n in range(300)]
            )

    def test_a_search_finds_a_main_net_blocks_nonce_and_no_other(self):
        nonce = int.from_bytes(HEADER[32:40], "little")
        count = 10**11 if ON_GPU else 10**6
        job = ("--start", max(nonce - count // 2, 0), "--count", count, "--difficulty", 10**15)
        self.assertEqual(self.search(with_nonce(0), *job), [f"{nonce} {BLOCK['digest']}"])


main()
