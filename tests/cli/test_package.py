"""The portable tarball."""

import json
import re
import subprocess

from harness import BUILD, ENVIRONMENT, Case, main


class Package(Case):
    def test_it_runs_from_anywhere_on_its_own_libraries(self):
        folder = self.folder()
        subprocess.run(["cpack", "-B", folder], cwd=BUILD, check=True, stdout=subprocess.DEVNULL)
        home = folder / "some where"
        home.mkdir()
        subprocess.run(
            ["tar", "xf", *folder.glob("*.tar.gz"), "-C", home, "--strip-components=1"], check=True
        )

        program = home / "bin/hashrack"
        result = subprocess.run(
            [program, "list", "--json", "-v"], env=ENVIRONMENT, capture_output=True, check=True
        )
        self.assertRegex(
            result.stderr.decode(), "^hashrack: configuration: .*/some where/.*hashers.ini\n$"
        )
        paths = [hasher["path"] for hasher in json.loads(result.stdout)["hashers"]]
        self.assertIn(str(home / "lib/hashrack/plugins/cpu-ref.so"), paths)
        for path in (program, *paths):
            for name, place in re.findall(
                r"(\S+) => (.*)", subprocess.check_output(["ldd", path], text=True)
            ):
                is_the_machines = bool(re.match(r"lib(c|m|dl|pthread|rt|OpenCL)\.so", name))
                self.assertEqual(place.startswith(str(home)), not is_the_machines, place)


main()
