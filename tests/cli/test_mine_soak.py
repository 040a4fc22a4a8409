"""Mining through rapid jobs, key changes, dropped links and killed plugins."""

import os
import random
import signal
import time
import unittest

from harness import FULL, children, main
from mining import MiningCase, resident_mib


class Soak(MiningCase):
    def use(self):
        """While it is mining with both of its hashers."""
        pids = [self.miner.pid, *children(self.miner.pid)]
        descriptors = sum(len(os.listdir(f"/proc/{pid}/fd")) for pid in pids)
        return resident_mib(self.miner.pid), sum(map(resident_mib, pids)), descriptors

    def churn(self, pool, seconds):
        chance = random.Random(9)
        seed = "11" * 32
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            seed = chance.randbytes(32).hex() if chance.random() < 0.02 else seed
            pool.new_job(seed_hash=seed)
            if chance.random() < 0.01:
                pool.drop()
            if chance.random() < 0.01 and (victims := children(self.miner.pid)):
                os.kill(chance.choice(victims), signal.SIGKILL)
            time.sleep(chance.choice([0, 0.01, 0.1, 0.3, 2]))
        for seed in ("22" * 32, "33" * 32):
            pool.new_job(seed_hash=seed)
            self.until_shares(pool, 2)
        return self.use()

    @unittest.skipUnless(FULL, "it takes 20 minutes")
    def test_memory_and_descriptors_stay_flat(self):
        pools = [self.pool("rx/0", difficulty) for difficulty in (400, 401)]
        self.mine(
            *("-u", "w", "-o", pools[0].url, "-o", pools[1].url),
            *("--set=hashrack.restarts_per_hour=10000", "--set=cpu-randomx.mode=light"),
        )
        before, after = self.churn(pools[0], 120), self.churn(pools[0], 1080)
        counts = len(pools[0].jobs), len(pools[0].shares), self.log().count("restarting")
        print(f"own MiB, all MiB, descriptors: {before}, then {after}; jobs, shares, kills {counts}")
        self.assertLess(after[0] - before[0], 4)
        self.assertLess(after[1] - before[1], 32)
        self.assertLessEqual(after[2], before[2] + 4)


main()
