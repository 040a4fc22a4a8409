"""Finding, refusing and choosing plugins."""

import os
import shutil
import subprocess
from pathlib import Path

from harness import BUILD, FAKES, Case, main, opencl

DECLARED = BUILD / "tests/plugins/declared"
CHUKWA = ("hash", "-a", "chukwa", "-v")


class Plugins(Case):
    def listing(self, *flags, **options):
        found = self.json("list", *flags, **options)
        refused = {Path(item["path"]).name: item["reason"] for item in found["refused"]}
        return {hasher["name"]: hasher for hasher in found["hashers"]}, refused

    def chosen(self, *flags):
        hashers, _ = self.listing(*FAKES, "-a", "sia", *flags)
        return {
            (name, d["id"]) for name in hashers for d in hashers[name]["devices"] if d["chosen"]
        }

    def test_nonsense_is_refused_with_its_reason_and_the_rest_carry_on(self):
        folder = self.folder()
        (folder / "text.so").write_text("hello " * 100)
        (folder / "notes\033\n.txt").write_text("")
        (folder / "cut.so").write_bytes((DECLARED / "none.so").read_bytes()[:5000])
        (folder / "dangling.so").symlink_to("absent")
        os.mkfifo(folder / "pipe.so")
        hashers, refused = self.listing("--plugin-dir", folder, "--plugin-dir", DECLARED)
        reasons = {
            "text.so": "not a shared object",
            "notes??.txt": "does not end in .so",
            "cut.so": "cut short",
            "dangling.so": "No such file",
            "pipe.so": "not a regular file",
            "newer_major.so": "ABI 2.0",
            "no_symbol.so": "lacks the symbol",
            "tiny_table.so": "impossible size",
            "wild_name.so": "outside the plugin",
            "bad_name.so": "not a valid name",
            "no_hash.so": "no `hash`",
            "no_answer.so": "no known answer",
            "bad_answer.so": "not a hex digit",
            "wide_nonce.so": "nonce of 9 bytes",
            "huge_count.so": "the most is",
            "impostor.so": "is the reference",
        }
        self.assertEqual(set(refused), set(reasons))
        for name, reason in reasons.items():
            self.assertIn(reason, refused[name])
        self.assertIn("blake2b/sia", hashers["cpu-ref"]["algorithms"])

    def test_a_new_algorithm_needs_no_new_host(self):
        flags = ("hash", "-a", "length", "--plugin-dir", DECLARED, "-H")
        for name in ("none", "newer_minor"):
            self.assertEqual(self.lines(*flags, name, stdin="aabbcc\n"), ["03"])
        self.refuse("known answer", *flags, "wrong_answer", stdin="aabbcc\n", status=1)

    def test_an_algorithm_with_an_unknown_flag_is_skipped_alone(self):
        self.assertEqual(
            self.listing(*FAKES)[0]["fake-cpu"]["algorithms"], ["blake2b/sia", "fake/keyed", "fake/coin"]
        )

    def test_the_first_of_a_name_wins_and_the_current_directory_is_not_searched(self):
        first, second = self.folder(), self.folder()
        shutil.copy(DECLARED / "none.so", first / "a.so")
        shutil.copy(DECLARED / "none.so", second / "b.so")
        hashers, refused = self.listing(
            "--plugin-dir", first, env={"HASHRACK_PLUGIN_PATH": str(second)}
        )
        self.assertEqual(hashers["none"]["path"], str(first / "a.so"))
        self.assertIn("hidden by", refused["b.so"])
        self.assertNotIn("none", self.listing(cwd=first, env={"HASHRACK_PLUGIN_PATH": ":"})[0])

    def test_choice_by_priority_rank_and_flags(self):
        cards = {("fake-gpu1", "0000:01:00.0"), ("fake-gpu2", "0000:02:00.0")}
        self.assertLessEqual(cards | {("fake-cpu", "cpu")}, self.chosen())
        self.assertEqual(
            self.chosen("-d", "cpu", "--set", "cpu-ref.priority=1"), {("cpu-ref", "cpu")}
        )
        self.assertEqual(
            self.chosen("-d", "CPU", "--set", "fake-cpu.enabled=no"), {("cpu-ref", "cpu")}
        )
        self.assertEqual(self.chosen("-d", '01:00.0, card "2'), cards)
        self.assertEqual(self.chosen("-H", "FAKE-GPU1", "-H", "fake-gpu2"), cards)

    def test_unknown_names_are_answered_with_those_that_exist(self):
        self.refuse("argon2/chukwav2", "hash", "-a", "chukwa3")
        self.refuse("opencl-argon2", *CHUKWA, "-H", "opencl")
        self.refuse("cpu-ref has cpu", *CHUKWA, "-d", "voodoo")
        self.refuse("opencl-argon2 lacks blake2b/sia", "hash", "-a", "sia", "-H", "opencl-argon2")
        self.refuse("there are m, t, p", "hash", "-a", "argon2d:x=1")
        self.refuse("need m=32", "hash", "-a", "argon2d:m=31,p=4")

    def test_a_plugins_text_stays_text(self):
        self.assertNotIn("\033", self.succeed("list", *FAKES).stdout)
        broken = ("hash", "-a", "sia", *FAKES, "-H", "fake-cpu", "--set", "fake-cpu.fault=open")
        self.refuse('broken ?[31m"device"\n    hashrack: forged?\n', *broken, status=1)

    def test_without_a_platform_the_reference_still_works(self):
        bare = {"OCL_ICD_VENDORS": str(self.folder()), "OCL_ICD_FILENAMES": ""}
        self.assertIn("no OpenCL platform", self.succeed("list", env=bare).stdout)
        self.assertEqual(len(self.lines(*CHUKWA, stdin="00" * 16, env=bare)), 1)
        self.refuse("no OpenCL platform", *CHUKWA, "-H", "opencl-argon2", env=bare, status=1)

    def test_without_a_usable_loader_the_reference_still_works(self):
        folder = self.folder()
        (folder / "libOpenCL.so.1").write_text("")
        hashers, refused = self.listing(env={"LD_LIBRARY_PATH": str(folder)})
        self.assertIn("cpu-ref", hashers)
        self.assertIn("libOpenCL.so.1", refused["opencl-argon2.so"])

    def test_a_damaged_kernel_cache_is_rebuilt(self):
        cache = self.folder()
        env = {"XDG_CACHE_HOME": str(cache), "POCL_CACHE_DIR": str(BUILD / "tests/cache/pocl")}
        job = (*CHUKWA, *opencl("opencl-argon2"))
        expected = self.lines(*job, stdin="00" * 16, env=env)
        (entry,) = cache.glob("hashrack/opencl-argon2/*")
        whole = entry.read_bytes()
        for damaged in (whole[: len(whole) // 2], whole[:-1] + bytes([whole[-1] ^ 1]), b"", None):
            if damaged is not None:
                entry.write_bytes(damaged)
            result = self.succeed(*job, stdin="00" * 16, env=env)
            self.assertEqual(result.stdout.splitlines(), expected)
            self.assertEqual("rebuilding" in result.stderr, damaged is not None)

    def test_a_compiler_error_comes_with_its_log(self):
        env = {"XDG_CACHE_HOME": str(self.folder()), "POCL_EXTRA_BUILD_FLAGS": "-Dreference_of=+"}
        result = self.refuse(
            "CL_BUILD_PROGRAM_FAILURE",
            *CHUKWA,
            "-H",
            "opencl-argon2",
            "-d",
            "cpu",
            env=env,
            status=1
        )
        self.assertIn("argon2/references.cl:", result.stderr)

    def test_plugins_export_one_symbol_and_the_core_links_no_opencl(self):
        plugins = list((BUILD / "plugins").glob("*.so"))
        self.assertTrue(plugins)
        for plugin in plugins:
            symbols = subprocess.check_output(["nm", "-Dj", "--defined-only", plugin], text=True)
            self.assertEqual(symbols.split(), ["hashrack_plugin"])
        self.assertNotIn("OpenCL", subprocess.check_output(["ldd", BUILD / "hashrack"], text=True))


main()
