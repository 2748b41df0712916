"""Print pysubgroup's seconds per clause scored, or for a whole search, on median splits."""

import sys
import time

import numpy as np
import pandas as pd
import pysubgroup as ps


class CountingQuality(ps.WRAccQF):
    count = 0

    def calculate_statistics(self, *arguments, **options):
        CountingQuality.count += 1
        return super().calculate_statistics(*arguments, **options)


table, unit, planted = np.loadtxt(sys.argv[1]), sys.argv[2], set(sys.argv[3:])
data = pd.DataFrame(table[:, 1:] > np.median(table[:, 1:], axis=0)).add_prefix("x")
selectors = ps.create_selectors(data)
data["y"] = table[:, 0] == 1
task = ps.SubgroupDiscoveryTask(
    data, ps.BinaryTarget("y", True), selectors, CountingQuality(), result_set_size=5, depth=2
)
start = time.perf_counter()
best = ps.DFS(ps.BitSetRepresentation).execute(task).results[0][1]
elapsed = time.perf_counter() - start
assert {selector.attribute_name for selector in best.selectors} == planted
print(elapsed / (CountingQuality.count if unit == "clause" else 1))
