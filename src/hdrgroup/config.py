"""Turns the Hydra groups in `configs/` and a user's overrides into typed settings."""

import dataclasses
import os
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

import yaml

from hdrgroup import plain_config
from hdrgroup.errors import HdrGroupError
from hdrgroup.executors import ExecutorSettings
from hdrgroup.grouping import Settings
from hdrgroup.grouping.options import Option
from hdrgroup.plain_config import read_yaml as read_yaml

T = TypeVar("T")

_SHIPPED = Path(__file__).with_name("configs")  # where a wheel has them
CONFIGS = _SHIPPED if _SHIPPED.is_dir() else Path(__file__).parents[2] / "configs"

_OF_THE_EXECUTOR = re.compile(r"[+~]*executor(\.\w+)?=")
_composing = threading.Lock()  # Hydra keeps its state in one object for the whole process


def load_settings(overrides: Sequence[str] = (), configs: Path = CONFIGS) -> Settings:
    """The pipeline's settings."""
    return build(Settings, compose("config", overrides, configs))


def is_override(word: str) -> bool:
    """Whether a word of a command is a setting, like `a=b` or `~gates`, and no path or flag."""
    # `os.path`, as pathlib raises on a word too long to name a file.
    return bool(re.match(r"~[\w.]+$|(?!-).*=", word)) and not os.path.exists(word)  # noqa: PTH110


def split_words(words: Sequence[str]) -> tuple[list[Path], list[str]]:
    """A command's paths, and its overrides."""
    return [Path(word) for word in words if not is_override(word)], [*filter(is_override, words)]


def take_executor(words: Sequence[str]) -> tuple[ExecutorSettings, list[str]]:
    """Where to work, and the other words. Only those name an experiment, or reach its record."""
    overrides = [word for word in words if _OF_THE_EXECUTOR.match(word)]
    values = compose("work", overrides).get("executor", {})
    others = [word for word in words if word not in overrides]
    return build(ExecutorSettings, values, "executor"), others


def compose(name: str, overrides: Sequence[str] = (), configs: Path = CONFIGS) -> Any:
    """Compose `configs/<name>.yaml` and the overrides into plain dictionaries and lists.

    Hydra takes a quarter of a second, so it runs only if it is needed.
    """
    plain = plain_config.compose(name, overrides, configs)
    return plain or compose_with_hydra(name, overrides, configs)


def compose_with_hydra(name: str, overrides: Sequence[str] = (), configs: Path = CONFIGS) -> Any:
    import hydra
    from hydra.errors import HydraException
    from omegaconf import OmegaConf
    from omegaconf.errors import OmegaConfBaseException

    try:
        with _composing, hydra.initialize_config_dir(str(configs), version_base="1.3"):
            composed = hydra.compose(name, list(overrides))
        return OmegaConf.to_container(composed, resolve=True, throw_on_missing=True)
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
        # Hydra goes on to advise `+key=value`, which is no remedy for a misspelt key.
        cause = re.split(r"To append|Config search path|See https", str(error))[0]
        raise HdrGroupError(
            f"bad setting: {' '.join(cause.split()).rstrip('.')}. "
            f"Settings are written key=value, with the keys in {configs}"
        ) from error


def build(kind: type[T], values: Any, key: str = "") -> T:
    """Make the dataclass `kind` from a dictionary, refusing unknown keys and wrong types."""
    if not isinstance(values, dict):
        raise HdrGroupError(f"bad setting: {key} is a group of settings, not {values!r}")
    if issubclass(kind, Option):
        values = dict(values)
        name = values.pop("kind", None)
        if name not in (None, *kind.OPTIONS):
            known = ", ".join(kind.OPTIONS)
            raise HdrGroupError(f"bad setting: {key}.kind must be one of {known}, not {name!r}")
        kind = kind.named(name)
    hints = get_type_hints(kind)
    types = {field.name: hints[field.name] for field in dataclasses.fields(cast(Any, kind))}
    prefix = f"{key}." if key else ""
    for name in values:
        if name not in types:
            raise HdrGroupError(f"unknown setting {prefix}{name}: choose from {', '.join(types)}")
    return kind(**{name: _convert(types[name], values[name], prefix + name) for name in values})


def as_values(settings: Any) -> Any:
    """The reverse of `build`: plain dictionaries and lists."""
    if isinstance(settings, tuple):
        return list(map(as_values, settings))
    if not dataclasses.is_dataclass(settings):
        return settings
    names = ["kind"] * isinstance(settings, Option) + [f.name for f in dataclasses.fields(settings)]
    return {name: as_values(getattr(settings, name)) for name in names}


def _convert(kind: Any, value: Any, key: str) -> Any:
    origin, inner = get_origin(kind), get_args(kind)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return build(kind, value, key)
    if origin is UnionType:  # X | None
        return None if value is None else _convert(inner[0], value, key)
    if origin is tuple and isinstance(value, list):
        kinds = inner[:1] * len(value) if ... in inner else inner
        if len(kinds) == len(value):
            return tuple(_convert(k, item, key) for k, item in zip(kinds, value, strict=True))
    if type(value) is kind or (origin is Literal and value in inner):
        return value
    if kind is float and type(value) is int:
        return float(value)
    raise HdrGroupError(
        f"bad setting: {key} must be {kind if origin else kind.__name__}, not {value!r}"
    )
