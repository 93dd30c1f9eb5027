"""How a stage's option is chosen by name."""

import pkgutil
from dataclasses import dataclass
from typing import ClassVar, Self


@dataclass(frozen=True)
class Option:
    """One way to do a stage. Its fields are its settings, and its methods do the work."""

    # Each stage has a table from names to classes, with its default first. A class is given as
    # "module:name", so an option that is not chosen is neither loaded nor part of a cache key.
    OPTIONS: ClassVar[dict[str, str]]

    @classmethod
    def named(cls, kind: str | None = None) -> type[Self]:
        option: type[Self] = pkgutil.resolve_name(cls.OPTIONS[kind or next(iter(cls.OPTIONS))])
        return option

    @property
    def kind(self) -> str:
        """Its name in the table."""
        address = f"{type(self).__module__}:{type(self).__name__}"
        return next((name for name, each in self.OPTIONS.items() if each == address), address)
