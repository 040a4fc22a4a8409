"""The installed tree, its service, and building against it. tests/packages has the packages."""

import json
import re
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, DEVICE, ENVIRONMENT, FULL, PROGRAM, ROOT, UNOPTIMISED, children, main, start
from installed import HAS_MINING, Installed

GENESIS = (
    "01"
    + "00" * 35
    + "3ba3edfd7a7b12b27ac72c3e67768f617fc81bc3888a51323a9fb8aa4b1e5e4a29ab5f49ffff001d00000000"
)
GENESIS_SEARCH = (
    "search",
    "-a",
    "sha256d",
    "--blob",
    GENESIS,
    "--start",
    2083200000,
    "--count",
    50000,
    "--difficulty",
    2**32,
)
GENESIS_HIT = "2083236893 6fe28c0ab6f1b372c1a6a246ae63f74f931e8365e15a089c68d6190000000000\n"
SEARCH = ("search", "-a", "sia", "--blob", "00" * 80, "--difficulty", 1, "--count", 2)
# The benchmark script empties XDG_CACHE_HOME, so PoCL is told where its compiled kernels are.
WARM_KERNELS = {"POCL_CACHE_DIR": ENVIRONMENT["XDG_CACHE_HOME"] + "/pocl/kcache"}
# Stands in for the program, and keeps each call's arguments and what each bench printed.
SPY = """#!/bin/sh
cd "$(dirname "$0")"
echo "$*" >>calls
[ "$1" != search ] || sleep 3 # as a slow self-test does
[ "$1" = bench ] || exec bin/hashrack "$@"
bin/hashrack "$@" | tee "output$(wc -l <calls)"
"""


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


class Package(Installed):
    def check_it_stands_alone(self, home):
        """No file that it loads, or looks for, is in the checkout."""
        trace = self.folder() / "trace"
        hits = self.shell(
            "strace",
            "-f",
            "-e",
            "trace=%file",
            "-o",
            trace,
            home / "bin/hashrack",
            *SEARCH,
            XDG_CACHE_HOME=str(self.folder()),
            XDG_CONFIG_HOME="/none",
            **UNOPTIMISED,
        )
        self.assertEqual(len(hits.splitlines()), 2)
        self.assertIn("hashrack-host", trace.read_text())
        self.assertNotIn(str(ROOT), trace.read_text())

    def test_the_installed_tree_runs_and_exports_only_its_own_names(self):
        home = self.install()
        self.check_it_stands_alone(home)
        symbols = self.shell("nm", "-Dj", "--defined-only", home / "lib/libhashrack.so.1").split()
        self.assertIn("hr_hash", symbols)
        self.assertEqual([name for name in symbols if not name.startswith("hr_")], [])

    def test_a_plugin_inherits_none_of_the_programs_files(self):
        with open(self.folder() / "private", "w") as private:
            with start("hash", "-a", "chukwa", "-H", "cpu-ref", pass_fds=[private.fileno()]) as program:
                program.stdin.write(b"00" * 76 + b"\n")
                program.stdin.flush()
                self.assertRegex(program.stdout.readline(), b"^[0-9a-f]{64}$")
                holds = [
                    any(link.resolve() == Path(private.name) for link in Path(f"/proc/{pid}/fd").iterdir())
                    for pid in (program.pid, *children(program.pid))
                ]
        self.assertEqual((holds[0], set(holds[1:])), (True, {False}))

    def test_installing_again_keeps_an_edited_configuration(self):
        home = self.install()
        settings = home / "etc/hashrack/hashers.ini"
        self.assertEqual(settings.read_text(), (home / "share/hashrack/hashers.ini").read_text())
        settings.write_text("[cpu-ref]\npriority = 3\n")
        self.shell("cmake", "--install", BUILD, "--prefix", home)
        self.assertEqual(settings.read_text(), "[cpu-ref]\npriority = 3\n")

    def test_the_manuals_links_lead_somewhere_in_the_checkout_and_once_installed(self):
        for top in (ROOT, self.install() / "share/doc/hashrack"):
            pages = [*top.glob("*.md"), *top.glob("docs/*.md")]
            self.assertIn(top / "CHANGELOG.md", pages)
            for page in pages:
                for link, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
                    target = page.parent / link if link else page
                    self.assertTrue(target.exists(), f"{page}: {link}")
                    if anchor:
                        self.assertIn(anchor, anchors_of(target), f"{page}: {link}")

    def test_the_readme_links_every_page(self):
        for page in ROOT.glob("docs/*.md"):
            self.assertIn(f"](docs/{page.name})", (ROOT / "README.md").read_text())

    def test_the_manual_page_and_the_completion_know_every_command(self):
        home = self.install()
        script = f"""source {home}/share/bash-completion/completions/hashrack
            COMP_WORDS=(hashrack "$@"); COMP_CWORD=$#
            _hashrack {home}/bin/hashrack "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
            echo "${{COMPREPLY[@]}}" """

        def complete(*words):
            return self.shell("bash", "-c", script, "bash", *words).split()

        self.assertEqual(complete("search", "--s"), ["--set", "--shard", "--start", "--stride"])
        self.assertEqual(complete("hash", "-a", "argon2/c"), ["argon2/chukwa", "argon2/chukwav2"])
        self.assertEqual(complete("new", "o"), ["opencl"])
        self.assertIn("check", complete(""))
        for command in complete(""):
            self.assertRegex((home / "share/man/man1/hashrack.1").read_text(), f'.TP\n.BI? "?{command}')

    def test_the_example_plugin_builds_with_cmake_or_one_line_and_finds_the_genesis_block(self):
        home, work = self.install(), self.folder()
        example = home / "share/doc/hashrack/examples/plugin"
        self.shell("cmake", "-S", example, "-B", work, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={home}")
        self.shell("cmake", "--build", work)
        self.assertIn("100% tests passed", self.shell("ctest", "--no-tests=error", cwd=work))
        self.shell("cmake", "--install", work, "--strip")
        self.assertEqual(self.shell(home / "bin/hashrack", *GENESIS_SEARCH), GENESIS_HIT)

        alone = self.folder()
        (alone / "hashrack").mkdir()
        shutil.copy(home / "include/hashrack/plugin.h", alone / "hashrack")
        self.shell(
            "cc",
            "-O2",
            "-shared",
            "-fPIC",
            "-fvisibility=hidden",
            "-s",
            "-I.",
            example / "sha256d.c",
            "-o",
            "sha256d.so",
            cwd=alone,
        )
        self.assertEqual(self.succeed(*GENESIS_SEARCH, "--plugin-dir", alone).stdout, GENESIS_HIT)

    def test_the_example_solver_builds_and_passes_its_checks(self):
        home, work = self.install(), self.folder()
        example = home / "share/doc/hashrack/examples/solver"
        self.shell("cmake", "-S", example, "-B", work, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={home}")
        self.shell("cmake", "--build", work)
        self.assertIn("100% tests passed", self.shell("ctest", "--no-tests=error", cwd=work))

    def test_the_benchmark_script_reports_what_the_program_measured(self):
        home = self.install()
        spy = home / "spy"
        spy.write_text(SPY)
        spy.chmod(0o755)
        small = ("--seconds", 0.2, "--lines", 50, "--mib", 16, "--only", "argon2/chukwa")
        script = (home / "share/hashrack/bench", "--program", spy, "--device", DEVICE)
        figures = json.loads(self.shell(*script, *small, **WARM_KERNELS))
        calls = (home / "calls").read_text().splitlines()

        def measured(flag):
            """By the one bench whose flags end so."""
            (index,) = (i for i, call in enumerate(calls, 1) if re.match(f"bench .*--json {flag}-q", call))
            self.assertRegex(calls[index - 1], "^bench -H opencl-argon2 -a argon2/chukwa .*--seconds 0.2")
            return json.loads((home / f"output{index}").read_text())["results"][0]

        chukwa, usual = figures["algorithms"]["argon2/chukwa"], measured("")
        expected = {
            "hashes_per_second": usual["hashes_per_second"],
            "memory_mib": usual["memory_bytes"] / 2**20,
            "portable": measured("--set=opencl-argon2.portable=yes ")["hashes_per_second"],
            "in_process": measured("--in-process ")["hashes_per_second"],
        }
        self.assertEqual({name: chukwa[name] for name in expected}, expected)
        self.assertEqual("mining" in chukwa, HAS_MINING)
        if HAS_MINING:
            mining = chukwa["mining"]
            self.assertAlmostEqual(
                mining["of_bench"] * usual["hashes_per_second"], mining["hashes_per_second"]
            )
            self.assertEqual(mining["wrong"], 0)
        bulk = ["--in-process" in call for call in calls if re.match("hash .*/tmp", call)]
        self.assertEqual(bulk, [False] + [False, True, False] * 3)
        # An OpenCL driver alone takes more than this.
        self.assertGreater(min(chukwa["host_mib"], figures["bulk"]["host_mib"]), 10)
        self.assertLessEqual({"argon2/chukwa", "rx/0", "ethash", "kawpow"}, set(figures["memory_limits"]))

    def test_the_benchmark_script_keeps_its_other_figures_when_one_fails(self):
        broken = self.folder() / "broken"
        broken.write_text(f'#!/bin/sh\n[ "$1" = list ] && exec "{PROGRAM}" "$@"\n')
        broken.chmod(0o755)
        small = ("--seconds", "0.01", "--lines", "1", "--mib", "16", "--only", "argon2/wrkz")
        result = subprocess.run(
            [ROOT / "scripts/bench", "--program", broken, "--device", DEVICE, *small],
            env={**ENVIRONMENT, **WARM_KERNELS},
            capture_output=True,
            text=True,
            check=False,
        )
        figures = json.loads(result.stdout)
        self.assertEqual(result.returncode, 1)
        self.assertIn(figures["algorithms"]["argon2/wrkz"]["error"], result.stderr)
        self.assertGreater(figures["memory_limits"]["kawpow"], 0)

    @unittest.skipUnless(FULL, "it builds everything again")
    def test_a_fresh_clone_builds_a_folder_that_is_dropped_in(self):
        clone = self.folder()
        self.shell("git", "clone", ROOT, clone)
        shutil.copytree(ROOT / "examples/plugin", clone / "plugins/mine")
        self.assertEqual(self.shell(clone / "scripts/run", *GENESIS_SEARCH), GENESIS_HIT)

    @unittest.skipUnless(FULL, "tests/packages does the same with the released tarball")
    def test_cpacks_tarball_runs_from_anywhere_on_its_own_libraries(self):
        folder = self.folder()
        subprocess.run(["cpack", "-B", folder], cwd=BUILD, check=True, stdout=subprocess.DEVNULL)
        home = folder / "some where"
        home.mkdir()
        subprocess.run(
            ["tar", "xf", *folder.glob("*.tar.gz"), "-C", home, "--strip-components=1"], check=True
        )

        self.check_it_stands_alone(home)
        program = home / "bin/hashrack"
        result = subprocess.run(
            [program, "list", "--json", "-v"], env=ENVIRONMENT, capture_output=True, check=True
        )
        self.assertRegex(result.stderr.decode(), "^hashrack: configuration: .*/some where/.*hashers.ini\n$")
        paths = [hasher["path"] for hasher in json.loads(result.stdout)["hashers"]]
        self.assertIn(str(home / "lib/hashrack/plugins/cpu-ref.so"), paths)
        for path in (program, home / "lib/hashrack/hashrack-host", *paths):
            for name, place in re.findall(
                r"(\S+) => (.*)", subprocess.check_output(["ldd", path], text=True)
            ):
                is_the_machines = bool(re.match(r"lib(c|m|dl|pthread|resolv|rt|OpenCL)\.so", name))
                self.assertEqual(place.startswith(str(home)), not is_the_machines, place)


@unittest.skipUnless(HAS_MINING, "mining is left out of this build")
class Service(Installed):
    """Follows the unit's settings without systemd. tests/packages has it under a real one."""

    def setUp(self):
        self.home = self.install()
        self.unit = self.home / "share/hashrack/hashrack.service"
        self.unit.write_text(
            re.sub(r"=\S*/bin/hashrack", f"={self.home}/bin/hashrack", self.unit.read_text())
        )

    def values(self, key):
        return re.findall(f"^{key}=(.*)", self.unit.read_text().replace("\\\n", ""), re.M)

    def run_confined(self, *arguments):
        """As a DynamicUser: with no home, and nothing to write to but the unit's directories."""
        walls = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--clearenv", "--tmpfs", "/var"]
        walls += ["--ro-bind", ROOT / "tests/released/1.0/tuned.d", "/var/lib/hashrack/tuned.d"]
        for key, parent in (("CacheDirectory", "/var/cache"), ("StateDirectory", "/var/lib")):
            for name in self.values(key):
                walls += ["--tmpfs", f"{parent}/{name}"]
        for setting in self.values("Environment"):
            walls += ["--setenv", *setting.split("=", 1)]
        program = self.values("ExecStart")[0].split()[0]
        return subprocess.run(
            [*walls, "--remount-ro", "/var", program, *arguments],
            input="00 00\n",
            capture_output=True,
            text=True,
            check=True,
        )

    def test_systemd_finds_no_fault_in_it(self):
        verify = ["systemd-analyze", "verify", "--man=no", self.unit]
        result = subprocess.run(verify, capture_output=True, text=True, check=False)
        self.assertEqual((result.returncode, re.findall(".*hashrack.*", result.stderr)), (0, []))

    def test_a_driver_that_must_write_a_cache_has_a_device(self):
        (listed,) = json.loads(self.run_confined("list", "--json", "-H", "opencl-argon2").stdout)["hashers"]
        self.assertIn("cpu", [device["type"] for device in listed["devices"]])

    def test_it_uses_the_values_that_root_tuned(self):
        plugin = ("--plugin-dir", BUILD / "tests/plugins/released")
        self.assertIn("pause 10,", self.run_confined("hash", "-a", "keyed", "-v", *plugin).stderr)

    def test_root_first_makes_nvidias_nodes_and_runs_nothing_of_ours(self):
        (step,) = self.values("ExecStartPre")
        self.assertRegex(step, r"^-\+/bin/sh ")
        self.assertNotIn("hashrack", step)
        fake = self.folder()
        step = step[2:].replace("$$", "$").replace("/usr/bin/", f"{fake}/").replace("/proc/driver", str(fake))
        self.assertEqual(self.shell(*shlex.split(step)), "")

        (fake / "nvidia-modprobe").write_text('#!/bin/sh\necho "$*"\n')
        (fake / "nvidia-modprobe").chmod(0o755)
        for card, minor in (("0000:01:00.0", 0), ("0000:2b:00.0", 11)):
            (fake / "nvidia/gpus" / card).mkdir(parents=True)
            (fake / "nvidia/gpus" / card / "information").write_text(f"IRQ: 9\nDevice Minor: \t {minor}\n")
        self.assertEqual(self.shell(*shlex.split(step)).splitlines(), ["-c=255", "-c=0 -u", "-c=0", "-c=11"])


main()
