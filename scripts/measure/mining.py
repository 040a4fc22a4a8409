"""The rate of `hashrack mine` at a pool on loopback that changes its job at a steady pace."""

import http.client
import json
import os
import re
import socket
import subprocess
import threading
import time
from typing import Any

COUNTS = ("hashes", "accepted", "stale", "wrong")
PATIENCE_SECONDS = 300


class Pool:
    """Serves one miner, and accepts whatever it submits."""

    def __init__(self, algorithm: str, difficulty: int) -> None:
        self.algorithm = algorithm
        self.target = ((2**64 - 1) // difficulty).to_bytes(8, "little").hex()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = "%s:%d" % self.listener.getsockname()
        self.writing = threading.Lock()
        threading.Thread(target=self.serve, daemon=True).start()

    def job(self) -> dict[str, str]:
        blob = os.urandom(39) + bytes(4) + os.urandom(33)
        fixed = {"algo": self.algorithm, "target": self.target, "seed_hash": "01" * 32}
        return {"job_id": blob[:8].hex(), "blob": blob.hex(), **fixed}

    def send(self, **message: Any) -> None:
        with self.writing:
            self.miner.sendall(json.dumps(message).encode() + b"\n")

    def serve(self) -> None:
        with self.listener:
            self.miner, _ = self.listener.accept()
        for request in map(json.loads, self.miner.makefile()):
            login = {"id": "bench", "job": self.job()} if request["method"] == "login" else {}
            self.send(id=request["id"], result={"status": "OK", **login})


def can_mine(program: str) -> bool:
    refusal = subprocess.run([program, "mine", "-c", os.devnull], capture_output=True, check=False)
    return b"has no mining" not in refusal.stderr


def status_port(miner: subprocess.Popen[str]) -> int:
    log = ""
    for line in miner.stderr or ():
        if found := re.search(r"status is at http://127.0.0.1:(\d+)", line):
            return int(found[1])
        log += line
    raise OSError(f"the miner did not start:\n{log}")


def totals(port: int) -> dict[str, int]:
    server = http.client.HTTPConnection("127.0.0.1", port)
    server.request("GET", "/1/summary")
    devices = json.load(server.getresponse())["devices"]
    server.close()
    return {name: sum(device[name] for device in devices) for name in COUNTS}


def mine(
    command: list[str], algorithm: str, rate: float, job_seconds: float, timed_jobs: int
) -> dict[str, float]:
    """`rate` is that of `bench`; a share is expected for each job."""
    pool = Pool(algorithm, max(int(rate * job_seconds), 1))
    flags = ["-o", pool.url, "--http-port", "0"]
    with subprocess.Popen(command + flags, stderr=subprocess.PIPE, text=True) as miner:
        try:
            port = status_port(miner)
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
                pool.send(method="job", params=pool.job())
                time.sleep(job_seconds)
            seconds, after = time.monotonic() - start, totals(port)
        finally:
            miner.terminate()
            miner.communicate()
    mined = (after.pop("hashes") - before["hashes"]) / seconds
    return {
        "job_seconds": job_seconds,
        "hashes_per_second": mined,
        "of_bench": mined / rate,
        **after,
    }
