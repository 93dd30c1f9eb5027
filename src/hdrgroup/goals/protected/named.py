"""Finds the files that a shell command names, and that could therefore make it pass."""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

# These only look at a file, so what they are given is the work itself.
INSPECTORS = {
    "test",
    "[",
    "[[",
    "cat",
    "head",
    "tail",
    "grep",
    "rg",
    "jq",
    "wc",
    "ls",
    "du",
    "stat",
}
INSPECTORS |= {"ruff", "mypy", "flake8", "py_compile", "shellcheck"}
_TEST_FOLDERS = {"test", "tests"}
_INSTALLED = {".venv", "venv", "node_modules"}
_KEYWORDS = {"!", "{", "if", "then", "elif", "else", "while", "until", "do", "exec", "time"}


def named_files(line: str, workspace: Path) -> Iterator[Path]:
    """Those that exist now, in the workspace. A folder of tests stands for the files in it."""
    root = folder = workspace.absolute()
    for program, *arguments in _commands(line):
        if program == "cd" and arguments:
            folder /= arguments[0]
        elif Path(program).name not in INSPECTORS:
            words = [program, *arguments, *["Makefile"] * (program == "make")]
            for path in (path for word in words for path in _paths(word, folder)):
                if path.is_relative_to(root) and _INSTALLED.isdisjoint(
                    path.relative_to(root).parts
                ):
                    tests = path.name in _TEST_FOLDERS and path != root
                    yield from path.rglob("*") if tests and path.is_dir() else [path]


def _commands(line: str) -> Iterator[list[str]]:
    """Each simple command's words, without the files that it writes."""
    lexer = shlex.shlex(re.sub(r"[\n`]", ";", line), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        tokens = [*lexer, ";"]
    except ValueError:  # a quotation that only a shell can read
        tokens = [*line.split(), ";"]
    words: list[str] = []
    for before, token in zip(["", *tokens], tokens, strict=False):
        for inner in re.findall(r"\$\((.+)\)", token):  # within quotation marks
            yield from _commands(inner)
        if re.fullmatch(r"[;&|()]+", token):
            yield from [words] if words else []
            words = []
        elif re.fullmatch(r"-\w*c", before) and words and words[0].endswith("sh"):
            yield from _commands(token)
        elif before == "-m":
            words.append(f"{token.replace('.', '/')}.py" if token not in INSPECTORS else token)
            words = words[-1:] if token in INSPECTORS else words
        elif not re.fullmatch(r"[&\d]?>[>&|]?", before) and (words or token not in _KEYWORDS):
            words.append(token)


def _paths(word: str, folder: Path) -> Iterator[Path]:
    """`--config=a.ini` and `test_a.py::test_b` name a file too."""
    for name in {word, word.partition("::")[0].rpartition("=")[2]} - {""}:
        for match in glob.glob(name, root_dir=folder):  # noqa: PTH207 (it may be absolute)
            yield Path(os.path.normpath(folder / match))
