"""Counts the cores that this process may really use."""

import math
import os
from pathlib import Path


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The host's cores, cut down by CPU affinity and by a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    version_2 = [cgroup / "cpu.max"]
    version_1 = [cgroup / "cpu/cpu.cfs_quota_us", cgroup / "cpu/cpu.cfs_period_us"]
    limits = [cores or 1]
    for files in (version_2, version_1):
        if all(file.exists() for file in files):
            quota, period = " ".join(file.read_text() for file in files).split()
            if quota.isdigit():  # no limit reads "max" or "-1"
                limits.append(math.ceil(int(quota) / int(period)))
    return min(limits)
