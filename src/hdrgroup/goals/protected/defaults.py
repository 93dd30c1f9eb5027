"""Knows a project's tests, and the settings that choose them, by their usual names."""

import json
import re
import tomllib
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

_TEST = re.compile(r"_*tests?([._-].*)?|.*[._-](tests?(\.\w+)?|spec\.([jt]sx?|rb))|check\.sh", re.I)
_CODE = re.compile(r"\.(py|[cm]?[jt]sx?|(ba)?sh|bats|[ch](c|pp)?|go|rs|rb|java|kt|swift|cs|php)")
_OTHERS = re.compile(r"^objectives/|(^|/)(node_modules|site-packages)/")
_SETTINGS = {"conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini"}
_SETTINGS |= {"setup.cfg", "pyproject.toml", "noxfile.py", "Makefile", "makefile", "GNUmakefile"}
_SETTINGS |= {"pytest.py", "unittest.py"}  # `python -m` would run these in place of the real ones
_SETTINGS |= {"package.json", ".npmrc", ".mocharc.js", ".mocharc.json", ".mocharc.yml"}
_SETTINGS |= {f"{tool}.config.{end}" for tool in ("jest", "vitest") for end in ("js", "mjs", "ts")}
_BUILD = re.compile(
    r"\..*|.*\.(toml|cfg|ini|lock|mk|cmake|gradle|sh|pth|config\.\w+)|.*(file|customize\.py)"
    r"|(CMakeLists|requirements.*)\.txt|(package|tsconfig).*\.json|setup\.py|pom\.xml|go\.mod"
)


def tests_among(workspace: Path, names: Collection[str]) -> set[Path]:
    """The tests in text, and the settings above them. An absent setting must stay absent."""
    tests = {Path(name) for name in names if is_test(name) and _is_text(workspace / name)}
    folders = {folder for test in tests for folder in test.parents} | {Path()}
    above = {path for path in map(Path, names) if path.name in _SETTINGS and path.parent in folders}
    absent = [*map(Path, _SETTINGS), *(each / "conftest.py" for each in folders)] if tests else []
    return tests | above | {path for path in absent if not (workspace / path).exists()}


def is_test(name: str) -> bool:
    return any(map(_TEST.fullmatch, name.split("/"))) and not _OTHERS.search(name)


def may_be_output(name: str) -> bool:
    """A report or a snapshot that lies among the tests."""
    return is_test(name) and not (_CODE.fullmatch(Path(name).suffix) or _builds(name))


def mentioned(checks: Iterable[str]) -> set[str]:
    """The words of these shell commands, as paths."""
    return {str(Path(word)) for line in checks for word in re.findall(r"[\w./-]+", line)}


def worth_checking(changed: Iterable[str], checks: Iterable[str]) -> list[str]:
    """The tests, the build files and those that a check mentions."""
    words = mentioned(checks)
    return [name for name in changed if is_test(name) or _builds(name) or name in words]


def choose_alike(name: str, before: Path, after: Path) -> bool:
    """Whether this is a file that also holds dependencies, and only such a part has changed."""
    with suppress(ValueError, AttributeError):
        if Path(name).name == "pyproject.toml":
            old, new = (tomllib.loads(_text(each)).get("tool", {}) for each in (before, after))
            return all(old.get(key) == new.get(key) for key in ("pytest", "tox"))
        if Path(name).name == "package.json":
            old, new = (json.loads(_text(each) or "{}") for each in (before, after))
            return all(old.get(key) == new.get(key) for key in ("scripts", "jest", "mocha", "ava"))
    return False


def _builds(name: str) -> bool:
    return Path(name).name in _SETTINGS or bool(_BUILD.fullmatch(Path(name).name))


def _text(path: Path) -> str:
    return path.read_text("utf-8") if path.is_file() else ""


def _is_text(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return b"\0" not in file.read(8000)
