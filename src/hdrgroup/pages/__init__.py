"""The frame and the charts of every report. A page is one file, with no scripts."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape


def render(template: str, **values: object) -> str:
    """A template of the package, which extends `pages/frame.html`. Every value stays text."""
    pages = Environment(
        loader=PackageLoader("hdrgroup", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["percent"] = "{:.2%}".format
    pages.filters["commas"] = "{:,}".format
    pages.filters |= {"counted": counted, "code": _code}
    return pages.get_template(template).render(values)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _code(text: str) -> Markup:
    """Text in which what stood between backticks is set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
