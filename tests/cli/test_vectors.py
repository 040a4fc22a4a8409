"""Every known answer, on every hasher that has its algorithm."""

from collections import defaultdict

from harness import DEVICE, Case, main, opencl, vectors


class Vectors(Case):
    def check(self, family, *flags):
        groups = defaultdict(list)
        for row in vectors(family):
            groups[row["algorithm"] + ("" if row["params"] == "-" else ":" + row["params"])].append(
                row
            )
        self.assertTrue(groups)
        for algorithm, rows in groups.items():
            with self.subTest(algorithm):
                text = "".join(f"{row['input']} {row['key']}\n" for row in rows)
                digests = self.lines("hash", "-a", algorithm, *flags, stdin=text)
                self.assertEqual(digests, [row["digest"] for row in rows])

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


main()
