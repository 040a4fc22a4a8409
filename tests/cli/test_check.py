"""The conformance suite: every bundled plugin passes, and every check can fail."""

import json
import os
import subprocess

from harness import BUILD, ENVIRONMENT, FAKES, FULL, ON_GPU, PROGRAM, DEVICE, Case, main, preloading, run

PLUGINS = BUILD / "tests/plugins"
FAULTS = {
    "open": "open",
    "reference": "long-input",
    "batch-edges": "batch-edge",
    "search": "byte-order",
    "range-edges": "strict-target",
    "full-hit-buffer": "spill",
    "key-changes": "stale-key",
    "concurrent-workers": "shared-state",
    "cancellation": "deaf",
    "buffer-bounds": "overrun",
    "close": "close",
}


class Check(Case):
    def failures(self, *arguments, **options):
        result = run("check", *arguments, "--json", **options)
        failed = [c for c in json.loads(result.stdout)["checks"] if c["verdict"] == "failed"]
        self.assertEqual(result.returncode, 1 if failed else 0, result.stderr)
        return {check["check"]: check for check in failed}

    def test_every_bundled_plugin_passes(self):
        quick = ("argon2/wrkz", "astrobwt/v3", "rx/arq", "blake2b/sia")
        for hasher in self.json("list")["hashers"]:
            device = DEVICE if hasher["name"].startswith("opencl") else "cpu"
            some = [("-a", name) for name in hasher["algorithms"] if name in quick]
            for algorithm in [()] if FULL or ON_GPU else some:
                with self.subTest(hasher["name"], algorithm=algorithm):
                    self.assertEqual(self.failures(hasher["name"], "-d", device, *algorithm), {})

    def test_each_check_catches_its_fault(self):
        names = {c["check"] for c in self.json("check", "fake-gpu1", *FAKES)["checks"]}
        self.assertEqual(names - set(FAULTS), {"load", "devices", "description", "known-answers"})
        for check, fault in FAULTS.items():
            with self.subTest(check):
                algorithm = "fake/keyed" if check == "key-changes" else "sia"
                delay = 100 if check == "concurrent-workers" else 0
                failed = self.failures(
                    "fake-gpu1",
                    "-a",
                    algorithm,
                    *FAKES,
                    f"--set=fake-gpu1.fault={fault}",
                    f"--set=fake-gpu1.delay_us={delay}",
                )
                self.assertIn(check, failed)
                # A check that meets another's fault on its way fails too.
                bystanders = {
                    "buffer-bounds": {"batch-edges"},
                    "key-changes": {"concurrent-workers", "cancellation"},
                }
                self.assertLessEqual(set(failed) - {check}, bystanders.get(check, set()))

    def test_faults_of_the_declaration_are_caught(self):
        for check, path in (
            ("load", "declared/no_hash.so"),
            ("load", "load_crash/load_crash.so"),
            ("known-answers", "declared/wrong_answer.so"),
            ("description", "misdescribed/misdescribed.so"),
        ):
            self.assertIn(check, self.failures(PLUGINS / path))
        env = {"FAKE_LIST_MISCHIEF": "1", "FAKE_MISCHIEF": "crash"}
        self.assertIn("crashed", self.failures("fake-gpu1", *FAKES, env=env)["devices"]["detail"])

    def test_a_failure_comes_with_a_command_that_shows_it(self):
        for check in ("reference", "range-edges"):
            fault = f"--set=fake-gpu1.fault={FAULTS[check]}"
            command = self.failures("fake-gpu1", "-a", "sia", *FAKES, fault)[check]["reproducer"]
            env = {**ENVIRONMENT, "PATH": f"{os.path.dirname(PROGRAM)}:{os.environ['PATH']}"}
            right, wrong = (
                subprocess.run(
                    command + flag, shell=True, env=env, capture_output=True, check=False
                )
                for flag in ("", " " + fault)
            )
            self.assertEqual(right.returncode, 0, right.stderr)
            self.assertNotEqual(right.stdout, wrong.stdout)

    def test_bad_names(self):
        self.refuse("unknown hasher", "check", "absent")
        self.refuse("cannot open absent.so", "check", "absent.so")

    def test_a_plugin_of_a_later_minor_runs_in_this_host(self):
        self.assertEqual(self.failures(BUILD / "tests/later/plugins/later-gpu.so"), {})

    def test_plugins_of_an_earlier_minor_run_in_a_later_host(self):
        env = preloading("later/lib/libhashrack.so.1")
        # The linker that PoCL runs inherits the library, and is confined where LSan cannot work.
        env["ASAN_OPTIONS"] += ":detect_leaks=0"
        self.assertIn("hashrack later", self.succeed("--version", env=env).stdout)
        ours = (*FAKES, "--plugin-dir", BUILD / "plugins", "-d", "cpu,gpu")
        for flags in (
            ("fake-gpu1",),
            ("fake-gpu1", "--in-process"),
            ("opencl-argon2", "-a", "argon2id:m=8,t=1,p=1"),
        ):
            self.assertEqual(
                self.failures(*flags, *ours[:-1], DEVICE if len(flags) == 3 else "gpu", env=env), {}
            )


main()
