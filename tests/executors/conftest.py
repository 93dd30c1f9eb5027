"""A real Dask scheduler and two worker processes, on loopback."""

import importlib
import itertools
import json
import os
import signal
import subprocess
import sys
import time

import pytest
from distributed import Client

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Dask:
    """Its processes have their own working folder and stage cache, as on another machine."""

    def __init__(self, folder):
        self.folder, self.scheduler, self.workers, self.client = folder, None, [], None

    def start(self, workers=2):
        """Start whatever is not running."""
        if not self.scheduler or self.scheduler.poll() is not None:
            self.stop()
            (found := self.folder / "scheduler.json").unlink(missing_ok=True)
            self.scheduler = self._spawn("scheduler", "--port", "0", "--scheduler-file", found)
            until(lambda: found.exists() and found.read_text().endswith("}"))
            self.address = json.loads(found.read_text())["address"]
            self.words = "executor=dask", f"executor.address={self.address}"
            self.client = Client(self.address, timeout=120, set_as_default=False)
        self.workers = self.living()
        until(lambda: len(self.client.nthreads()) == len(self.workers))
        while len(self.workers) < workers:
            self.workers.append(self._spawn("worker", self.address, "--no-nanny", "--nthreads=1"))
        self.client.wait_for_workers(workers, 120)
        return self

    def living(self):
        return [worker for worker in self.workers if worker.poll() is None]

    def await_deaths(self, count):
        until(lambda: len(self.workers) - len(self.living()) == count)

    def kill_one_in(self, module, function, call):
        """The first worker to make that call of the function gets SIGKILL, in mid-job."""
        token = self.folder / "token"
        token.touch()

        def arm():
            home, calls = importlib.import_module(module), itertools.count(1)
            real = getattr(home, function)

            def deadly(*args, **options):
                if next(calls) == call:
                    setattr(home, function, real)
                    try:
                        token.unlink()
                        os.kill(os.getpid(), signal.SIGKILL)
                    except FileNotFoundError:
                        pass
                return real(*args, **options)

            setattr(home, function, deadly)

        self.client.run(arm)

    def stop(self):
        if self.client:
            self.client.close()
        for process in filter(None, [*self.workers, self.scheduler]):
            process.kill()
            process.wait()

    def _spawn(self, *words):
        variables = {
            "HDRGROUP_CACHE": str(self.folder / "cache"),
            "DASK_TEMPORARY_DIRECTORY": str(self.folder),
            "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1",
        }
        command = [sys.executable, "-m", "dask", *words, *LOOPBACK]
        return subprocess.Popen(command, cwd=self.folder, env=os.environ | variables)


@pytest.fixture(scope="session")
def processes(tmp_path_factory):
    dask = Dask(tmp_path_factory.mktemp("dask"))
    yield dask
    dask.stop()


@pytest.fixture
def dask(processes):
    return processes.start()
