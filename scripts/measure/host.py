"""What hashrack and its children cost the host."""

import contextlib
import os
import re
import subprocess
import time
from pathlib import Path


def process_tree(pid: int) -> list[int]:
    children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    return [pid] + [below for child in children.split() for below in process_tree(int(child))]


def cpu_seconds(pids: list[int]) -> float:
    rows = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return sum(int(row[11]) + int(row[12]) for row in rows) / os.sysconf("SC_CLK_TCK")


def resident_mib(pids: list[int]) -> int:
    pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids)
    return pages * os.sysconf("SC_PAGE_SIZE") // 2**20


def peak_mib(command: list[str]) -> int:
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(OSError):  # a child has just ended
                peak = max(peak, resident_mib(process_tree(process.pid)))
            time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak


def wait_for_line(process: subprocess.Popen[str], pattern: str) -> re.Match[str]:
    """Reads standard error up to the first line that has the pattern."""
    log = ""
    for line in process.stderr or ():
        if found := re.search(pattern, line):
            return found
        log += line
    raise OSError(f"hashrack ended early:\n{log}")


def host_use(command: list[str], warm_up_seconds: float, seconds: float) -> dict[str, float]:
    """Watches a search that has no hit to verify, and then stops it."""
    flags = ["--target", "0" * 64, "--verify", "off", "-v"]
    with subprocess.Popen(command + flags, stderr=subprocess.PIPE, text=True) as search:
        try:
            # Without a checker the device first runs its self-test, which can take many seconds.
            wait_for_line(search, "hashrack: using ")
            time.sleep(warm_up_seconds)
            pids = process_tree(search.pid)
            before = cpu_seconds(pids)
            time.sleep(seconds)
            figures = {
                "host_core_percent": 100 * (cpu_seconds(pids) - before) / seconds,
                "host_mib": resident_mib(pids),
            }
        finally:
            stopped = time.monotonic()
            # Not SIGINT, which a script's background job ignores.
            search.terminate()
        wait_for_line(search, " verified, in ")
        figures["cancel_ms"] = 1000 * (time.monotonic() - stopped)
        search.communicate()
    return figures
