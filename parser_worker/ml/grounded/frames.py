"""The parts of a reply: an opening, a remark and a body, in that order. Any may be left out."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, get_args

from parser_worker.ml.grounded.chat import Act
from parser_worker.ml.grounded.paraphrases import in_digits
from parser_worker.ml.grounded.plans import Plan

# Each is an input of the network, so stored weights fix this list.
Kind = Literal["opening", "instruction", "whole", "part", "next", "progress", "mistakes", "done"]
KINDS: tuple[Kind, ...] = get_args(Kind)

YES = ("yes", "yeah", "yep", "yup")
PRAISE = ("perfect", "great", "good", "nice")
NO = ("no", "nope", "not quite")


class Part(NamedTuple):
    text: str
    kind: Kind
    plan: Plan | None = None


NOTHING = Part("", "opening")


class Frame(NamedTuple):
    """Any of the openings, any of the remarks and any of the bodies make a true reply."""

    acts: frozenset[Act]
    openings: Sequence[Part]
    remarks: Sequence[Part]
    bodies: Sequence[Part]

    @property
    def slots(self) -> tuple[Sequence[Part], ...]:
        return self.openings, self.remarks, self.bodies


def frame(
    acts: Iterable[Act],
    openings: Iterable[str],
    bodies: Sequence[Part] = (NOTHING,),
    remarks: Sequence[Part] = (NOTHING,),
) -> Frame:
    return Frame(frozenset(acts), [Part(text, "opening") for text in openings], remarks, bodies)


def linked(words: Iterable[str], *links: str) -> list[str]:
    return [word + link for word in words for link in links]


def spelt(texts: Iterable[str], kind: Kind) -> list[Part]:
    """Each in words and in digits."""
    both = (form for text in texts for form in (text, in_digits(text)))
    return [Part(text, kind) for text in dict.fromkeys(both)]


def joined(opening: Part, remark: Part, body: Part) -> str:
    texts = (opening.text, remark.text and f"{remark.text}.", body.text)
    return " ".join(filter(None, texts))
