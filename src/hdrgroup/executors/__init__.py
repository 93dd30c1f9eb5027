"""Where jobs run: on this machine, or on a Dask cluster."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal

from hdrgroup.errors import HdrGroupError, require
from hdrgroup.executors.local import INLINE, Executor, Pool

__all__ = ["INLINE", "Executor", "ExecutorSettings"]


@dataclass(frozen=True)
class ExecutorSettings:
    kind: Literal["local", "dask"] = "local"  # this machine, or a cluster that is already running
    address: str = ""  # of the cluster's scheduler, such as tcp://10.0.0.5:8786
    timeout: float = 30.0  # seconds to wait for the scheduler, and then for a first worker

    def __post_init__(self) -> None:
        if (self.kind == "dask") != bool(self.address):
            raise HdrGroupError(
                "bad setting: a cluster takes both executor=dask and its scheduler, "
                "as in executor.address=tcp://10.0.0.5:8786"
            )
        require(self.timeout > 0, "executor.timeout must be above 0")

    def open(self, threads: int = 0) -> Executor:
        """For a `with` statement. Locally, jobs run on `threads` threads, or on the caller's."""
        if self.kind == "local":
            return Pool(threads) if threads else INLINE
        if not find_spec("distributed"):
            raise HdrGroupError("executor=dask needs an extra: pip install -e '.[dask]'")
        from hdrgroup.executors.dask_cluster import DaskCluster

        return DaskCluster(self.address, self.timeout)
