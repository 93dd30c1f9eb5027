"""Where a run keeps its files, and how it is found, held and spoken to."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from hdrgroup import files
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.runs import new_id
from hdrgroup.goals.ledger import Ledger
from hdrgroup.goals.snapshots import Snapshots
from hdrgroup.goals.spec import Aim, Spec
from hdrgroup.goals.state import State, replay
from hdrgroup.goals.vault import load, save, vault_of
from hdrgroup.objectives.jobs import Job, is_locked, live_jobs
from hdrgroup.objectives.workspace import Objective, all_objectives

LEDGER = "ledger.jsonl"


@dataclass(frozen=True)
class Run:
    id: str
    workspace: Path
    objective: Objective | None
    origin: Path | None = None  # the user's checkout, if the workspace is a worktree of it

    @property
    def folder(self) -> Path:
        home = _home(self.workspace, self.objective)
        return (self.origin / home.relative_to(self.workspace) if self.origin else home) / self.id

    @property
    def shelf(self) -> Objective:
        """Where rounds keep their candidates' experiments, with the pages that git leaves out."""
        assert self.objective
        return Objective(self.objective.slug, self.folder)

    @property
    def worktrees(self) -> Path:
        return self.vault.parents[1] / "worktrees" / self.id

    @property
    def vault(self) -> Path:
        return vault_of(self.id)

    @property
    def stop_file(self) -> Path:
        return self.vault / "stop"

    @property
    def snapshots(self) -> Snapshots:
        return Snapshots(self.workspace, self.vault / "snapshots")

    def ledger(self) -> Ledger:
        return Ledger(self.folder / LEDGER, self.vault)

    def state(self) -> State:
        return replay(self.ledger().read().entries)

    def spec(self) -> Spec:
        return load(self.vault / "spec.json", Spec)

    def save_spec(self, spec: Spec) -> None:
        save(self.vault / "spec.json", spec)

    def added(self) -> list[Aim]:
        """Every sub-goal, oldest first, whether or not the run has seen it."""
        return [load(path, Aim) for path in sorted(self.vault.glob("added/[0-9]*.json"))]

    def add(self, aim: Aim) -> None:
        save(self.vault / f"added/{time.time_ns()}.json", aim)

    def is_live(self) -> bool:
        return is_locked(self.vault / "lock")

    def jobs(self) -> list[Job]:
        """The live jobs of its objective, and those that it has started in any other."""
        family = self.spec().family
        return [
            job
            for objective in all_objectives(self.workspace)
            for job in live_jobs(objective)
            if objective == self.objective or family.has(job.pid)
        ]

    @contextmanager
    def held(self) -> Iterator[None]:
        """Be the one run of the objective, or the one free-text run of the workspace."""
        home = self.folder.parent
        files.write_text(home / ".gitignore", "*\n")
        with (home / "lock").open("wb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                what = self.objective.slug if self.objective else "this folder"
                raise HdrGroupError(
                    f"another goal run holds {what}: wait, or end it with `hdrgroup goal stop`"
                ) from error
            self.vault.mkdir(mode=0o700, parents=True, exist_ok=True)
            with (self.vault / "lock").open("wb") as alive:
                fcntl.flock(alive, fcntl.LOCK_EX)
                self.stop_file.unlink(missing_ok=True)
                yield


def new_run(workspace: Path, objective: Objective | None) -> Run:
    run = Run(new_id(datetime.now(UTC)), workspace, objective)
    if run.vault.is_relative_to(workspace.resolve()):
        raise HdrGroupError(
            f"the run's key would lie in the workspace, at {run.vault}: "
            "work in a project's folder, or set HDRGROUP_STATE to a folder outside this one"
        )
    return run


def all_runs(workspace: Path) -> list[Run]:
    """Oldest first."""
    runs = [
        Run(folder.name, workspace, objective)
        for objective in (None, *all_objectives(workspace))
        for folder in _home(workspace, objective).glob("*/")
    ]
    return sorted(runs, key=lambda run: run.id)


def find_run(workspace: Path, name: str | None = None) -> Run:
    """The latest run, or the latest of an objective, or the one whose id ends so."""
    runs = all_runs(workspace)
    if name:
        ours = [run for run in runs if run.objective and run.objective.slug == name]
        runs = ours or [run for run in runs if run.id.endswith(name)]
    if not runs:
        raise HdrGroupError(
            f"there is no goal run {f'{name} ' if name else ''}in {workspace.resolve()}: "
            "go to the project's folder, or start one with `hdrgroup goal run`"
        )
    return runs[-1]


def _home(workspace: Path, objective: Objective | None) -> Path:
    return (objective.artifacts if objective else workspace / ".hdrgroup") / "goals"
