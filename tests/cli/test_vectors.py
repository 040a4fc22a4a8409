"""Every known answer, on every hasher that has its algorithm."""

from collections import defaultdict

from harness import DEVICE, FULL, Case, main, opencl, vectors


def outputs_of(row):
    commitment = row["source"].partition("commitment=")[2]
    return f"{commitment} {row['digest']}".strip()


class Vectors(Case):
    def check(self, family, *flags, most=None):
        groups = defaultdict(list)
        for row in vectors(family):
            groups[row["algorithm"] + ("" if row["params"] == "-" else ":" + row["params"])].append(
                row
            )
        self.assertTrue(groups)
        for algorithm, rows in groups.items():
            rows = rows[:most]
            with self.subTest(algorithm):
                text = "".join(f"{row['input']} {row['key']}\n" for row in rows)
                digests = self.lines("hash", "-a", algorithm, *flags, stdin=text)
                self.assertEqual(digests, [outputs_of(row) for row in rows])

    def test_argon2_on_the_reference(self):
        self.check("argon2", "-H", "cpu-ref")

    def test_sia_on_the_reference(self):
        self.check("sia", "-H", "cpu-ref")

    def test_argon2_on_opencl(self):
        self.check("argon2", *opencl("opencl-argon2"))

    def test_argon2_on_opencl_without_the_vendor_path(self):
        if DEVICE == "cpu":
            self.skipTest("a CPU has no vendor path")
        self.check("argon2", *opencl("opencl-argon2", portable="yes"))

    def test_randomx_on_the_reference(self):
        self.check("randomx", "-H", "cpu-ref", most=None if FULL else 2)

    def test_randomx_on_opencl(self):
        self.check("randomx", *opencl("opencl-randomx"), most=None if FULL else 2)

    def test_randomx_on_opencl_without_the_vendor_path(self):
        if DEVICE == "cpu":
            self.skipTest("a CPU has no vendor path")
        self.check("randomx", *opencl("opencl-randomx", portable="yes"))


main()
