"""Which of a corpus's speakers has which role, where its files do not say."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec.structs import replace

from annotator.errors import UserError
from annotator.formats.corpora import Casting
from annotator.spelling import caseless
from annotator.wording import listed
from annotator.world.game import Event, Message
from annotator.world.roles import MDC_ROLES, Role, Roles

Parts = Mapping[str, Role]  # by speaker

# The Architect is the one whose next message a system writes, so it is the assistant.
_OBVIOUS = (
    ("architect", "builder"),
    ("instructor", "follower"),
    ("assistant", "user"),
    ("gpt", "human"),
)
_LONGEST_ROLE = 40
_MOST_LISTED = 30


def holders(parts: Parts, role: Role) -> list[str]:
    return [speaker for speaker, part in parts.items() if part == role]


def _meant(name: str, speakers: Collection[str]) -> list[str]:
    if name in speakers:
        return [name]
    return [speaker for speaker in speakers if caseless(speaker) == caseless(name)]


def obvious_parts(speakers: Collection[str]) -> dict[str, Role]:
    """Of every speaker. Names of roles count only where the first of their pair speaks."""
    known = set(map(caseless, speakers))
    first, second = next((pair for pair in _OBVIOUS if pair[0] in known), (None, "builder"))
    roles: dict[str | None, Role] = {first: "architect", second: "builder", "builder": "builder"}
    return {speaker: roles.get(caseless(speaker), "other") for speaker in speakers}


def given_parts(casting: Casting, speakers: Collection[str]) -> dict[str, Role]:
    """Of those whom whoever imports has named, among all the speakers of the import."""
    parts: dict[str, Role] = {}
    given: dict[Role, Sequence[str]] = {
        "architect": casting.architects,
        "builder": casting.builders,
    }
    for role, names in given.items():
        for name in names:
            if not speakers:
                raise UserError(f"“{name}” cannot be given a role: no game here lacks its roles.")
            if not (meant := _meant(name, speakers)):
                known = listed(speakers, _MOST_LISTED)
                raise UserError(f"No speaker is called “{name}”. The speakers are {known}.")
            if any(parts.setdefault(speaker, role) != role for speaker in meant):
                raise UserError(f"“{name}” cannot be both the Architect and the Builder.")
    return parts


def with_given(usual: Parts, given: Parts) -> dict[str, Role]:
    """A role that is given is taken from those who had it. Of two speakers, each gets one."""
    own = {speaker: role for speaker, role in given.items() if speaker in usual}
    parts: dict[str, Role] = {
        speaker: own.get(speaker, "other" if role in own.values() else role)
        for speaker, role in usual.items()
    }
    if own and len(parts) == 2 and len(left := holders(parts, "other")) == 1:
        parts[left[0]] = "builder" if holders(parts, "architect") else "architect"
    return parts


def role_names(parts: Parts) -> Roles:
    """After their speakers, while those fit in a label."""

    def called(role: Role, usual: str) -> str:
        joined = " / ".join(holders(parts, role))
        return joined if 0 < len(joined.strip()) <= _LONGEST_ROLE else usual

    architect = called("architect", MDC_ROLES.architect)
    builder = called("builder", MDC_ROLES.builder)
    return MDC_ROLES if caseless(architect) == caseless(builder) else Roles(architect, builder)


def in_role(message: Message, role: Role) -> Message:
    """A role is stored only if the speaker's name does not say it."""
    plain = replace(message, role=None)
    return plain if plain.part == role else replace(message, role=role)


def with_parts(events: Iterable[Event], parts: Parts) -> list[Event]:
    return [
        in_role(event, parts[event.speaker])
        if isinstance(event, Message) and parts.get(event.speaker, event.part) != event.part
        else event
        for event in events
    ]
