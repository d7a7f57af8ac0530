"""Comments on units and links. Whoever can open a graph can read and add them."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from annotator.accounts.models import Membership
from annotator.discourse.models import Comment, StoredGraph
from annotator.errors import UserError
from annotator.sdrt.graph import Id


class NewComment(Struct, frozen=True):
    key: Id
    target: Id
    text: Annotated[str, Meta(max_length=5000)]
    source: Id | None = None  # with a source, it is about the link from there to the target


class CommentRow(Struct):
    key: str
    target: str
    source: str | None
    quote: str
    text: str
    author: str
    created: datetime


def comment_row(comment: Comment) -> CommentRow:
    place = comment.target, comment.source or None, comment.quote
    return CommentRow(comment.key, *place, comment.text, str(comment.author), comment.created)


def comment_rows(stored: StoredGraph) -> list[CommentRow]:
    comments = stored.comments.select_related("author").order_by("pk")
    return [comment_row(comment) for comment in comments]


def add_comment(*, member: Membership, stored: StoredGraph, comment: NewComment) -> Comment:
    """A comment on a unit just merged away is kept too, since its words cannot be made again."""
    if not comment.text.strip():
        raise UserError("A comment needs some text.")
    quote = next((unit.text for unit in stored.graph.units if unit.id == comment.target), "")
    fields = {"target": comment.target, "source": comment.source or "", "quote": quote[:200]}
    defaults = {"author": member.user, "text": comment.text.strip(), **fields}
    return stored.comments.get_or_create(key=comment.key, defaults=defaults)[0]
