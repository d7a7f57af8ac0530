"""What an import says of itself."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from annotator.formats.refusals import Refusal, refusal_lines
from annotator.wording import counted

_NOUNS = (
    "target",
    "split assignment",
    "keyword list",
    "game",
    "new version",
    "label change",
    "target assignment",
    "graph",
    "dialogue act",
    "dev or test mark",
    "relation type",
)
# What came of a later graph of a game that had one.
Outcome = Literal["later", "empty", "anchors", "chosen"]
_OUTCOMES: dict[Outcome, str] = {
    "later": "the later one counts{}",
    "empty": "the earlier one counts{}, since the later has no links",
    "anchors": "the earlier one counts{}, since the later is worse anchored",
    "chosen": "a manager’s choice stands{}",
}


@dataclass
class ImportReport:
    added: Counter[str] = field(default_factory=Counter)
    gaps: list[str] = field(default_factory=list)  # text and moves of units that their game lacks
    notes: list[str] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    skipped: int = 0
    # By each game's dialogue id and name.
    choices: dict[tuple[str, str], Outcome] = field(default_factory=dict)

    def _choice_line(self) -> str:
        counts = Counter(self.choices.values())
        outcomes = "; ".join(
            words.format(f" for {counts[outcome]:,}" if len(counts) > 1 else "")
            for outcome, words in _OUTCOMES.items()
            if counts[outcome]
        )
        return (
            f"{counted(len(self.choices), 'game')}, such as {min(self.choices)[0]}, "
            f"already had another imported graph. All are kept, and {outcomes}. "
            "A manager can change that on the Corpus page, under Choose graphs."
        )

    def __str__(self) -> str:
        added = ", ".join(counted(self.added[noun], noun) for noun in _NOUNS if self.added[noun])
        known = "the sound documents were" if self.refused else "all of this was"
        lines = [f"Imported {added}." if added else f"Nothing new: {known} imported before."]
        if self.skipped:
            lines[0] += f" Skipped {counted(self.skipped, 'other file')}."
        if self.choices:
            lines.append(self._choice_line())
        # Before the notes, of which there can be one for each file.
        lines += refusal_lines(self.refused)
        lines += self.notes
        if self.gaps:
            lines += ["Kept, though not found in their games:", *self.gaps]
        return "\n".join(lines)
