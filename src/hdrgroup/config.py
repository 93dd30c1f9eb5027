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

from hdrgroup.errors import HdrGroupError
from hdrgroup.executors import ExecutorSettings
from hdrgroup.grouping import Settings
from hdrgroup.grouping.options import Option

T = TypeVar("T")

_SHIPPED = Path(__file__).with_name("configs")  # where a wheel has them
CONFIGS = _SHIPPED if _SHIPPED.is_dir() else Path(__file__).parents[2] / "configs"

# What only Hydra understands: interpolation, packages, missing values and nested defaults.
_HYDRA_SYNTAX = re.compile(r"\$\{|@|\?\?\?|^defaults:", re.MULTILINE)
_OF_THE_EXECUTOR = re.compile(r"[+~]*executor(\.\w+)?=")
_composing = threading.Lock()  # Hydra keeps its state in one object for the whole process


def load_settings(overrides: Sequence[str] = (), configs: Path = CONFIGS) -> Settings:
    """The pipeline's settings. Hydra takes half a second, so it runs only if it is needed."""
    plain = None if overrides else _read_plain("config", configs)
    return build(Settings, plain or compose("config", overrides, configs))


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
    plain = None if overrides else _read_plain("work", CONFIGS)
    values = (plain or compose("work", overrides)).get("executor", {})
    others = [word for word in words if word not in overrides]
    return build(ExecutorSettings, values, "executor"), others


def compose(name: str, overrides: Sequence[str] = (), configs: Path = CONFIGS) -> Any:
    """Compose `configs/<name>.yaml` with Hydra, into plain dictionaries and lists."""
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


class _Loader(yaml.SafeLoader):
    """Like Hydra and unlike PyYAML, reads 1e-3 as a number and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.YAMLError("repeated key")
        return mapping


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d[\d_]*(\.[\d_]*)?[eE][-+]?\d+$"), "-+0123456789"
)


def read_yaml(content: bytes) -> Any:
    return yaml.load(content, _Loader)


def _read_plain(name: str, configs: Path) -> dict[str, Any] | None:
    """What Hydra would compose, if each group is one plain file. Otherwise None."""
    try:
        text = (configs / f"{name}.yaml").read_text("utf-8-sig")
        values: dict[str, Any] = yaml.load(text, _Loader)
        texts = [text.replace("defaults:", "", 1)]
        for default in values.pop("defaults"):
            if default == "_self_":
                continue
            ((group, option),) = default.items()
            if group in values:
                return None
            texts.append((configs / group / f"{option}.yaml").read_text("utf-8-sig"))
            values[group] = yaml.load(texts[-1], _Loader) or {}
    except (OSError, yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError):
        return None  # Hydra either reads it or says what is wrong
    return None if any(map(_HYDRA_SYNTAX.search, texts)) else values
