"""The options that `goal run` shares with `goal resume` and with `goal add`."""

import argparse
import re
from dataclasses import fields, replace

from hdrgroup.agents.agent import AgentSettings
from hdrgroup.agents.backends import BACKENDS
from hdrgroup.cli.console import add_overrides
from hdrgroup.goals.judge import Judge
from hdrgroup.goals.settings import GoalSettings


def add_settings(parser: argparse.ArgumentParser) -> None:
    add_overrides(parser)
    parser.add_argument("--agent", dest="name", metavar="NAME", help=", ".join(BACKENDS))
    parser.add_argument("--model", metavar="M", help="the agent's model, which no judge may share")
    parser.add_argument(
        "--command", metavar="CMD", help="what the command or acp agent runs, or another's path"
    )
    parser.add_argument(
        "--permission-mode", metavar="MODE", help="in the agent's own terms (default: as it is set)"
    )
    parser.add_argument(
        "--effort", metavar="LEVEL", help="how hard the model thinks, in the agent's own terms"
    )
    parser.add_argument(
        "--on-end",
        metavar="CMD",
        help="a command to call at the end, with HDRGROUP_ENDING and HDRGROUP_REASON set",
    )
    parser.add_argument(
        "--judge",
        action="append",
        metavar="[MODEL@]URL",
        help="an OpenAI-compatible server, in place of those in configs/; may be repeated",
    )


def with_flags(settings: GoalSettings, args: argparse.Namespace) -> GoalSettings:
    flags = {field.name: getattr(args, field.name) for field in fields(AgentSettings)}
    given = {name: value for name, value in flags.items() if value is not None}
    judges = tuple(map(_judge, args.judge)) if args.judge else settings.judges
    on_end = settings.on_end if args.on_end is None else args.on_end
    return replace(settings, agent=replace(settings.agent, **given), judges=judges, on_end=on_end)


def add_checks(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--check",
        action="append",
        default=[],
        type=some_text,
        metavar="CMD",
        help="a command that must exit with 0, which makes a judge needless; may be repeated",
    )


def some_text(text: str) -> str:
    """An argument type. An unset shell variable must not make a check that always holds."""
    if not text.strip():
        raise argparse.ArgumentTypeError("must not be empty")
    return text.strip()


def _judge(text: str) -> Judge:
    named = re.fullmatch(r"(.+)@(https?://.*)", text)
    return Judge(named[2], named[1]) if named else Judge(text)
