"""The one way in which a manager's Markdown becomes HTML.

It lets no HTML through, links only to the web and to mail, and shows only uploaded pictures,
which a text names as `![what it shows](picture:NAME)`.
"""

import re
from collections.abc import Callable, Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

PICTURE = "picture:"
_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
# An underscore within a word is no sign.
_SIGNS = re.compile(r"[\\`*\[\]<>|~&#$]|(?<![^\W_])_|_(?![^\W_])")
_UNDER_PAGE = 2  # the page and the card have their own headings

# Plain text has indents, rows of dashes, “[1]: …” and “&amp;” too, and must read as it was typed.
_PARSER = MarkdownIt("js-default", {"html": False, "breaks": True}).disable(
    ["code", "lheading", "reference", "entity"]
)


def plain(text: str) -> str:
    """On one line, and escaped so that Markdown shows it as it is."""
    return _SIGNS.sub(r"\\\g<0>", " ".join(text.split()))


def _inline(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        yield from token.children or ()


def _source(image: Token) -> str:
    return str(image.attrGet("src"))


def image_sources(text: str) -> list[str]:
    return [_source(each) for each in _inline(_PARSER.parse(text)) if each.type == "image"]


def pictures_in(text: str) -> list[str]:
    """The names of the uploaded pictures that it shows."""
    sources = image_sources(text)
    return [each.removeprefix(PICTURE) for each in sources if each.startswith(PICTURE)]


def _show_picture(image: Token, address: Callable[[str], str | None]) -> None:
    source = _source(image)
    found = address(source.removeprefix(PICTURE)) if source.startswith(PICTURE) else None
    if found:
        image.attrSet("src", found)
    else:
        image.type = "text"  # its description stands in for it


def _open_link(link: Token) -> None:
    if _LINK.match(str(link.attrGet("href"))):
        # A new tab keeps the work on screen, and the other site is not told where it was.
        link.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    else:
        link.attrs = {}


def render_markdown(text: str, address: Callable[[str], str | None] = lambda name: None) -> str:
    """Safe HTML. `address` gives a picture's address from its name, if there is such a picture."""
    tokens = _PARSER.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + _UNDER_PAGE, 6)}"
        if style := token.attrs.pop("style", None):  # of a table's cell; the CSP allows none
            token.attrSet("class", str(style).replace("text-align:", "align-"))
    for token in _inline(tokens):
        if token.type == "image":
            _show_picture(token, address)
        elif token.type == "link_open":
            _open_link(token)
    return str(_PARSER.renderer.render(tokens, _PARSER.options, {}))
