"""Giving roles to the speakers of files that name none, and saying what came of it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from annotator.corpus.models import Corpus, GameVersion
from annotator.formats.casting import given_parts, holders, obvious_parts, role_names, with_given
from annotator.formats.corpora import MDC, Casting, Profile
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER
from annotator.wording import counted, listed, series
from annotator.world.game import ARCHITECT, BUILDER, Event, Message
from annotator.world.roles import Role, Roles

FIRST_LINES = 8

_HOW = "import the files again with --architect NAME and --builder NAME, or on the Import page"


Uncast = tuple[Profile, str, Sequence[Event], str]  # a game's corpus, id, events and split


def is_uncast(speakers: set[str], casting: Casting) -> bool:
    """Files with the MDC's names give their own roles, unless whoever imports names others."""
    if (casting.architects or casting.builders) and not casting.is_whole:
        return True
    return ARCHITECT not in speakers and not speakers <= {BUILDER, UNKNOWN_SPEAKER}


def _stored_parts(corpus: Corpus) -> dict[str, Role]:
    """Empty if nobody has been given a role."""
    versions = GameVersion.objects.filter(pk__in=corpus.games.values("current"))
    if (
        corpus.key == MDC.key
        or not versions.exclude(architect_messages=0, builder_messages=0).exists()
    ):
        return {}
    return {
        event.speaker: event.part
        for version in versions.only("data").order_by("pk").iterator(100)
        for event in version.events
        if isinstance(event, Message)
    }


@dataclass
class Troupe:
    """Those who speak in an import's dialogues of one corpus."""

    profile: Profile
    stored: Corpus | None
    speakers: Counter[str] = field(default_factory=Counter)  # each one's messages
    splits: Counter[str] = field(default_factory=Counter)  # each one's dialogues
    first_lines: list[tuple[str, str, str]] = field(default_factory=list)  # id, speaker and text
    parts: dict[str, Role] = field(default_factory=dict)
    basis: Literal["given", "stored", "names"] = "names"

    @property
    def name(self) -> str:
        return self.stored.name if self.stored else self.profile.name

    @property
    def roles(self) -> Roles:
        nobody = set(self.parts.values()) <= {"other"}
        if self.stored and (nobody or self.basis == "stored"):
            return self.stored.roles
        return role_names(self.parts)

    def add(self, name: str, events: Sequence[Event], split: str = "") -> None:
        messages = [event for event in events if isinstance(event, Message)]
        self.speakers.update(message.speaker for message in messages)
        self.splits[split] += 1
        room = FIRST_LINES - len(self.first_lines)
        self.first_lines += [(name, each.speaker, each.text[:300]) for each in messages[:room]]

    def settle(self, given: dict[str, Role], *, is_whole: bool) -> None:
        """What whoever imports says comes first, then an earlier import, and then the names."""
        speakers = [speaker for speaker, _ in self.speakers.most_common()]
        if is_whole:
            self.parts = {speaker: given.get(speaker, "other") for speaker in speakers}
            self.basis = "given"
            return
        earlier = _stored_parts(self.stored) if self.stored else {}
        usual = {name: earlier.get(name, role) for name, role in obvious_parts(speakers).items()}
        self.parts = with_given(usual, given)
        self.basis = "given" if given.keys() & usual.keys() else "stored" if earlier else "names"

    def _who(self, role: Role, title: str) -> str:
        speakers = holders(self.parts, role)
        return f"{listed(speakers) or 'nobody'} {'are' if len(speakers) > 1 else 'is'} the {title}"

    def __str__(self) -> str:
        if not holders(self.parts, "architect"):
            counts = self.speakers.most_common()
            found = series([f"“{name}” ({counted(n, 'message')})" for name, n in counts], 12)
            lack = "is the Architect" if holders(self.parts, "builder") else "has a role"
            return (
                f"Nobody in “{self.name}” {lack}, so studies will find no scenarios in it. "
                f"Its speakers are {found}. To give them roles, {_HOW}."
            )
        said = [self._who("architect", ARCHITECT), self._who("builder", BUILDER)]
        if others := holders(self.parts, "other"):
            said.append(f"{listed(others)} {'have' if len(others) > 1 else 'has'} no role")
        basis = {"given": "", "stored": "as before, ", "names": "going by their names, "}
        cure = f" To change that, {_HOW}." if self.basis == "names" else ""
        return f"In “{self.name}”, {basis[self.basis]}{series(said)}.{cure}"


def gather_troupes(
    games: Iterable[Uncast], stored: Mapping[str, Corpus], casting: Casting
) -> dict[str, Troupe]:
    """By corpus's key, each with its roles settled."""
    troupes: dict[str, Troupe] = {}
    for profile, name, events, split in games:
        if profile.key not in troupes:
            troupes[profile.key] = Troupe(profile, stored.get(profile.key))
        troupes[profile.key].add(name, events, split)
    everyone = sum((troupe.speakers for troupe in troupes.values()), Counter[str]())
    given = given_parts(casting, dict(everyone.most_common()))
    for troupe in troupes.values():
        troupe.settle(given, is_whole=casting.is_whole)
    return troupes
