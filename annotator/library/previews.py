"""What an upload was understood to hold, which is shown if it needs to be told its roles."""

from collections import Counter

from msgspec import Struct

from annotator.accounts.models import Project
from annotator.formats.material import Material
from annotator.formats.splits import SPLITS
from annotator.library.casting import Troupe
from annotator.library.planning import Plan
from annotator.notes import notes_so_far
from annotator.world.roles import Role

MOST_SPEAKERS = 200  # that a page asks about
_MOST_REFUSED = 100


class Speaker(Struct):
    name: str
    messages: int
    role: Role


class CorpusPreview(Struct):
    name: str
    exists: bool
    dialogues: int
    messages: int
    speakers: int
    splits: dict[str, int]  # of the dialogues that have one
    first_lines: list[tuple[str, str, str]]  # a dialogue, a speaker and a text


class Preview(Struct):
    corpora: list[CorpusPreview]
    speakers: list[Speaker]  # those with a role, and then those who say most
    unlisted: int  # speakers
    has_chat: bool  # which cannot join a corpus that has a world
    has_others: bool  # games or graphs that need no question
    refused: list[str]
    refusals: int
    notes: list[str]


def _of_troupe(troupe: Troupe) -> CorpusPreview:
    return CorpusPreview(
        name=troupe.name,
        exists=troupe.stored is not None,
        dialogues=troupe.splits.total(),
        messages=troupe.speakers.total(),
        speakers=len(troupe.speakers),
        splits={split: troupe.splits[split] for split in SPLITS if troupe.splits[split]},
        first_lines=troupe.first_lines,
    )


def _speakers(troupes: list[Troupe]) -> list[Speaker]:
    counts = sum((troupe.speakers for troupe in troupes), Counter[str]())
    parts = (part for troupe in troupes for part in troupe.parts.items())
    roles = {speaker: role for speaker, role in parts if role != "other"}
    found = [Speaker(name, count, roles.get(name, "other")) for name, count in counts.most_common()]
    return sorted(found, key=lambda speaker: speaker.role == "other")


def preview_of(project: Project, material: Material) -> Preview | None:
    """None if there is nothing to ask."""
    if not (troupes := list(Plan(project, material).troupes.values())):
        return None
    corpora = list(map(_of_troupe, troupes))
    speakers = _speakers(troupes)
    return Preview(
        corpora=corpora,
        speakers=speakers[:MOST_SPEAKERS],
        unlisted=len(speakers[MOST_SPEAKERS:]),
        has_chat=bool(material.uncast),
        has_others=material.size > sum(each.dialogues for each in corpora),
        refused=[str(refusal) for refusal in material.refused[:_MOST_REFUSED]],
        refusals=len(material.refused),
        notes=[*notes_so_far(), *(f"Left out of {line}." for line in material.left_out)],
    )
