"""Finds an objective's folder, and names the files in it."""

import re
from dataclasses import dataclass
from pathlib import Path

from hdrgroup.errors import HdrGroupError

OBJECTIVES = "objectives"
BASELINE = "baseline"  # where a plain `hdrgroup eval` saves its runs

_SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_RUN = re.compile(r"last|\d{8}-\d{6}-[\w-]+")


@dataclass(frozen=True)
class Objective:
    slug: str
    root: Path  # the project folder, which holds `objectives/`

    def __post_init__(self) -> None:
        if not _SLUG.fullmatch(self.slug):
            raise HdrGroupError(
                f"{self.slug!r} cannot name an objective: use up to 64 lower-case letters, "
                "digits, hyphens and underscores, as in dark-frames"
            )

    @property
    def folder(self) -> Path:
        return self.root / OBJECTIVES / self.slug

    @property
    def goal_file(self) -> Path:
        return self.folder / "goal.md"

    @property
    def state_file(self) -> Path:
        return self.folder / "current_state.md"

    @property
    def budgets_file(self) -> Path:
        return self.folder / "budgets.yaml"

    @property
    def context(self) -> Path:
        return self.folder / "context"

    @property
    def scripts(self) -> Path:
        return self.folder / "scripts"

    @property
    def artifacts(self) -> Path:
        return self.folder / "artifacts"


def open_objective(slug: str, root: Path = Path()) -> Objective:
    """The objective of this name, which must exist. A shell's `objectives/NAME/` will do."""
    objective = Objective(slug.removeprefix(f"{OBJECTIVES}/").rstrip("/"), root)
    if not objective.folder.is_dir():
        known = ", ".join(each.slug for each in all_objectives(root))
        if _RUN.fullmatch(slug):
            raise HdrGroupError(
                f"{slug} names a run: give its objective first, as in `SLUG {slug}`"
                + (f", where SLUG is one of {known}" if known else "")
            )
        raise HdrGroupError(
            f"there is no objective {objective.slug} in {(root / OBJECTIVES).resolve()}: "
            + (f"choose from {known}, or " if known else "go to the project's folder, or ")
            + f"make it with `hdrgroup objective new {objective.slug}`"
        )
    return objective


def all_objectives(root: Path = Path()) -> list[Objective]:
    folders = sorted((root / OBJECTIVES).glob("*/"))
    return [Objective(folder.name, root) for folder in folders if _SLUG.fullmatch(folder.name)]


def read_page(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except FileNotFoundError as error:
        raise HdrGroupError(
            f"{path} is missing: restore it, or copy one from `hdrgroup objective new`"
        ) from error
    except UnicodeDecodeError as error:
        raise HdrGroupError(f"{path} is not UTF-8 text: save it again as UTF-8") from error
