"""Every relative link in the manual and in the objectives' pages leads to a file and a heading."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).parents[1]
PAGES = "*.md", "data/README.md", "docs/**/*.md", "objectives/**/*.md", ".agents/**/*.md"
FENCED = re.compile(r"(?ms)^ *(`{3,}).*?^ *\1")
CODE = re.compile(r"(`+).+?\1")
LINK = re.compile(r"\]\((?!\w+:)([^)\s#]*)#?([^)\s]*)")


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    seen = Counter()
    for heading in re.findall(r"(?m)^#+ +(.*\S)", prose(page)):
        anchor = re.sub(r"\]\(.*?\)|[^\w\- ]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def broken_links(page):
    for name, anchor in LINK.findall(CODE.sub("", prose(page))):
        target = page.parent / unquote(name) if name else page
        if not target.exists():
            yield name
        elif anchor and target.suffix == ".md" and anchor not in anchors(target):
            yield f"{name}#{anchor}"


def test_a_missing_file_or_heading_is_found(tmp_path):
    (page := tmp_path / "a.md").write_text(
        "## A run's `folder`\n```sh\n# Comment\n[x](fenced.md)\n```\n`[x](code.md)`\n"
        "[x](a.md#a-runs-folder) [x](https://example.com) [`x`](b.md) [x](#comment)"
    )
    assert [*broken_links(page)] == ["b.md", "#comment"]


def test_every_link_resolves():
    pages = [page for pattern in PAGES for page in ROOT.glob(pattern)]
    assert ROOT / "docs/guides/challenge.md" in pages
    broken = [f"{page.relative_to(ROOT)}: {link}" for page in pages for link in broken_links(page)]
    assert not broken, "\n".join(broken)


def test_every_page_that_the_product_names_exists():
    patterns = "src/**/*.py", "src/**/*.html", "src/**/*.md", "configs/**/*.yaml"
    texts = (path.read_text("utf-8") for pattern in patterns for path in ROOT.glob(pattern))
    named = {name for text in texts for name in re.findall(r"\bdocs/[\w/-]+\.md", text)}
    assert "docs/guides/tutorial.md" in named
    assert not [name for name in named if not (ROOT / name).exists()]
