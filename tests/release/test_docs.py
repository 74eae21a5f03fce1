"""A reader can get from the README to every page, and no link between them is broken."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from support.runs import ROOT

README = ROOT / "README.md"
DOCS = ROOT / "docs"
PAGES = sorted(DOCS.rglob("*.md"))
INDEXES = [DOCS / "guide" / "README.md", DOCS / "reference" / "README.md"]


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them: a repeated heading gets -1, -2 and so on."""
    tokens, seen = tokens_of(page), Counter()
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children)
            slug = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def links_of(page):
    """The file and the anchor of each relative link and picture."""
    for token in tokens_of(page):
        for part in token.children or ():
            link = urlsplit(part.attrs.get("href") or part.attrs.get("src") or "none:")
            if not link.scheme:
                target = page.parent / unquote(link.path) if link.path else page
                yield target.resolve(), unquote(link.fragment)


def test_every_relative_link_and_anchor_resolves():
    broken = [
        f"{page.relative_to(ROOT)} -> {target.name}#{anchor}"
        for page in (README, *PAGES)
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_every_page_is_in_the_index_of_its_folder_or_else_in_the_readme():
    listed = {
        target
        for index in INDEXES
        for target, _ in links_of(index)
        if target.parent == index.parent and target != index
    }
    unlisted = set(PAGES) - listed
    assert {page for page in unlisted if page.parent != DOCS} == set(INDEXES)
    assert unlisted - {target for target, _ in links_of(README)} == set()


def test_no_page_installs_netcog_by_name():
    """It is not on PyPI, where the name could be a stranger's."""
    by_name = re.compile(r"(install|uv add|uvx) +['\"]?netcog\b(?!-| @|\[\w+\] @)")
    assert [page.name for page in (README, *PAGES) if by_name.search(page.read_text("utf-8"))] == []
