"""The frame and the charts of every report. A page is one file, with no scripts."""

from jinja2 import Environment, PackageLoader, StrictUndefined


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
    return pages.get_template(template).render(values)
