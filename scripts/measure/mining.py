"""The rate of `hashrack mine` at a pool on loopback that changes its job at a steady pace."""

import http.client
import json
import math
import os
import statistics
import subprocess
import time
from typing import Optional

from measure.host import wait_for_line
from measure.pools import Pool, pool_for

COUNTS = ("hashes", "accepted", "stale", "wrong")
PATIENCE_SECONDS = 300
# For timing a switch: how many jobs, how long each lasts, and the hashing time that a share takes.
SWITCHES, SWITCH_SECONDS, SHARE_SECONDS = 9, 0.3, 0.01


def can_mine(program: str) -> bool:
    refusal = subprocess.run([program, "mine", "-c", os.devnull], capture_output=True, check=False)
    return b"has no mining" not in refusal.stderr


def totals(port: int) -> dict[str, int]:
    server = http.client.HTTPConnection("127.0.0.1", port)
    server.request("GET", "/1/summary")
    devices = json.load(server.getresponse())["devices"]
    server.close()
    return {name: sum(device[name] for device in devices) for name in COUNTS}


def first_share_ms(pool: Pool, rate: float) -> float:
    """From a new job to its first share: the switch, and then a first range and its recheck."""
    pool.difficulty = max(int(rate * SHARE_SECONDS), 1)
    first = len(pool.sent_at)
    for _ in range(SWITCHES):
        pool.new_job()
        time.sleep(SWITCH_SECONDS)
    jobs = range(first, first + SWITCHES)
    return 1000 * statistics.median(
        pool.first_share_at.get(job, math.inf) - pool.sent_at[job] for job in jobs
    )


def mine(
    command: list[str], algorithm: str, rate: float, job_seconds: float, timed_jobs: int
) -> dict[str, Optional[float]]:
    """`rate` is that of `bench`; a share is expected for each job."""
    pool = pool_for(algorithm, max(int(rate * job_seconds), 1))
    flags = ["-o", pool.url, "-u", "bench", "--http-port", "0"]
    with subprocess.Popen(command + flags, stderr=subprocess.PIPE, text=True) as miner:
        try:
            port = int(wait_for_line(miner, r"status is at http://127.0.0.1:(\d+)")[1])
            began = time.monotonic()
            while not totals(port)["hashes"]:
                if time.monotonic() > began + PATIENCE_SECONDS:
                    raise OSError(f"the miner has finished no hash in {PATIENCE_SECONDS} s")
                time.sleep(0.05)
            # The miner fits its batches to how long jobs last, so the untimed one lasts as long.
            time.sleep(max(began + job_seconds - time.monotonic(), 0))
            # Both counts are taken as a job ends, so that the same work is missing from each.
            start, before = time.monotonic(), totals(port)
            for _ in range(timed_jobs):
                pool.new_job()
                time.sleep(job_seconds)
            seconds, after = time.monotonic() - start, totals(port)
            switch_ms = first_share_ms(pool, rate)
        finally:
            miner.terminate()
            miner.communicate()
    mined = (after.pop("hashes") - before["hashes"]) / seconds
    return {
        "job_seconds": job_seconds,
        "hashes_per_second": mined,
        "of_bench": mined / rate,
        "first_share_ms": switch_ms if math.isfinite(switch_ms) else None,
        **after,
    }
