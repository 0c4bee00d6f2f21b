"""Untrusted Markdown as HTML that runs nothing and loads nothing."""

import nh3
from markdown_it import MarkdownIt

LONGEST = 200_000  # characters; a longer text is not worth parsing on every view
HEADINGS = {"h1": "h3", "h2": "h3", "h5": "h4", "h6": "h4"}  # the page's own headings stay above the text's
TAGS = "a blockquote br code em h3 h4 hr li ol p pre s strong table tbody td th thead tr ul"

_parser = MarkdownIt("js-default").disable("image")
_cleaner = nh3.Cleaner(
    tags=set(TAGS.split()),
    attributes={"a": {"href"}, "ol": {"start"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
)


def to_html(text: str) -> str:
    if len(text) > LONGEST:
        return f"<pre>{nh3.clean_text(text)}</pre>"
    tokens = _parser.parse(text)
    for token in tokens:
        token.tag = HEADINGS.get(token.tag, token.tag)
    return _cleaner.clean(_parser.renderer.render(tokens, _parser.options, {}))
