"""Forms that hold someone's words, and whose page is not drawn again if they are refused."""

from collections.abc import Iterator
from contextlib import contextmanager

from annotator.errors import UserError


@contextmanager
def quoted_if_refused(written: str) -> Iterator[None]:
    """The refusal repeats the words, since the page that held them is gone."""
    try:
        yield
    except UserError as error:
        quote = f" You had written: {written}" if written.strip() else ""
        raise UserError(f"{error}{quote}") from None
