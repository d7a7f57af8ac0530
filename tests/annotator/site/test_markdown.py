"""What Markdown may become, and which pictures are kept."""

import io
from html.parser import HTMLParser

import pytest
from django.utils.html import linebreaks
from PIL import Image

from annotator.errors import InputError
from annotator.site.markdown import render_markdown
from annotator.storage.pictures import keep_picture, read_picture
from tests.pictures import picture


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def rendered(text):
    return Parsed(render_markdown(text, {"known": "/lab/known.png"}.get))


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) [b](JaVaScRiPt:alert(1)) <javascript:alert(1)> [c](&#106;avascript:alert(1))",
        "[a](data:image/png;base64,AAAA) [b](/sign-out/) [c](//example.org) [d](file:///etc/hosts)",
        "![a](https://example.org/a.png) ![b](data:image/png;base64,AAAA) ![c](/static/icon.svg)",
        "![<b>a</b>](picture:unknown) ![![in](https://example.org/a.png)](x)",
    ],
)
def test_nothing_is_run_or_fetched(text):
    assert all(tag in ("p", "a") and not attributes for tag, attributes in rendered(text).tags)


def test_what_is_allowed_is_shown_with_no_inline_style():
    found = rendered(
        '# Task\n\n**Be** [kind](https://example.org/?a="b")\n![a "plan"](picture:known)\n\n|n|\n|-:|\n|1|'
    )
    tags = dict(found.tags)
    assert {"h3", "strong", "br", "table"} <= tags.keys()
    assert tags["a"] == {"href": "https://example.org/?a=%22b%22", "target": "_blank", "rel": "noopener noreferrer"}
    assert tags["img"] == {"src": "/lab/known.png", "alt": 'a "plan"'}
    assert tags["td"] == {"class": "align-right"}


def test_a_plain_text_reads_as_it_did():
    text = "Hi <name>,\r\n2 * 3 &amp; more_or_less.\r\n\r\n    Indented\r\n\r\nRights\r\n======\r\n\r\n[1]: ethics"
    now, before = rendered(text), Parsed(linebreaks(text, autoescape=True))
    assert now.tags == before.tags
    assert "".join(now.text.split()) == "".join(before.text.split())


def test_a_photograph_is_turned_shrunk_and_loses_where_it_was_taken(db):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "Maya Example"
    name = keep_picture("f/", picture("JPEG", (2000, 100), exif=exif, comment=b"Maya") + b"<script>", "me.jpeg")
    kept = read_picture("f/", name)
    assert Image.open(io.BytesIO(kept)).size == (80, 1600)
    assert b"Maya" not in kept
    assert b"script" not in kept
    assert keep_picture("g/", kept, name) == name
    assert read_picture("g/", name) == kept
    assert read_picture("g/", f"../f/{name}") is None


@pytest.mark.parametrize("form", ["PNG", "GIF", "WEBP"])
def test_other_pictures_become_png(db, form):
    assert read_picture("f/", keep_picture("f/", picture(form), "plan")).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "not a whole PNG"),
        (picture("PNG", (300, 300))[:200], "not a whole PNG"),
        (picture("TIFF"), "not a whole PNG"),
        (picture("PNG", (6000, 6000), mode="1"), "at most 25,000,000 pixels"),
        (bytes(11 * 2**20), "at most 10 MB"),
    ],
    ids=["svg", "cut", "tiff", "pixels", "bytes"],
)
def test_what_is_no_picture_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        keep_picture("f/", data, "plan.png")
