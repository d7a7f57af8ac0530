"""A release's datasheet: the facts that Blocktalk knows, and the manager's words for the rest."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from typing import NamedTuple

from annotator.discourse.models import Campaign
from annotator.formats import builder_acts
from annotator.formats.corpora import MDC
from annotator.formats.releases import COPIES
from annotator.formats.splits import SPLITS
from annotator.site.markdown import plain
from annotator.wording import counted, series
from evaluation.releases.census import PROVENANCES, SIZES, Census
from evaluation.releases.contents import NO_SPLIT, Contents
from evaluation.releases.plans import ReleasePlan
from evaluation.releases.prose import table

_UNSAID = "*The release’s maker did not say.*"
_DEMO = (
    "**This is demo data.** Its games are model-written, and no people played them. "
    "It shows what a release looks like, and is evidence of nothing."
)
_MDC_LICENCE = "Its games are under the University of Illinois/NCSA Open Source License."
_MSDC = (
    "Units and links that come from the Minecraft Structured Dialogue Corpus are by Thompson, "
    "Hunter and Asher 2024, under CC0."
)
_MOST_VALUES = 30  # as a rubric has options, so a criterion with more is free text
_FILES = {
    "data/": "The games, their splits and their graphs, with nothing left out. An import reads it.",
    f"{COPIES}/": "The same graphs in every format, by split. Each says what it leaves out.",
    "splits.csv": "Each dialogue’s corpus, split and campaign.",
    "agreement/": "Each campaign’s agreement tables, and a paragraph on its methods.",
    "guidelines/": "The relation types, and each campaign’s questions and guidelines.",
    "CHANGES.md": "What changed since the last release. changes.csv lists each change.",
    "SHA256SUMS": "A checksum of every other file, for sha256sum -c SHA256SUMS.",
}


class Account(NamedTuple):
    """What a release says of one campaign."""

    campaign: Campaign
    folder: str
    methods: str
    versions: int  # of its guidelines


@dataclass
class Datasheet:
    plan: ReleasePlan
    created: datetime
    contents: Contents
    census: Census
    accounts: list[Account]
    has_imported_acts: bool

    @property
    def markdown(self) -> str:
        parts = [
            f"# Datasheet of the release {plain(self.plan.name)}",
            _DEMO if self.contents.demo else "",
            f"Frozen on {self.created:%Y-%m-%d} with Blocktalk {version('blocktalk')}.",
            "## Purpose",
            self.plan.about.strip() or _UNSAID,
            *self._composition(),
            *self._provenance(),
            *self._process(),
            *self._sources(),
            "## Files",
            table(["File", "Holds"], _FILES.items()),
        ]
        return "\n\n".join(filter(None, parts)) + "\n"

    def _composition(self) -> Iterator[str]:
        census = self.census
        yield "## What it holds"
        shown = [size for size in SIZES if census.total(size) or size in SIZES[:3]]
        splits = [split for split in (*SPLITS, NO_SPLIT) if split in census.sizes]
        rows: list[tuple[str | int, ...]] = [
            (split, *(census.sizes[split][size] for size in shown)) for split in splits
        ]
        if len(rows) > 1:
            rows.append(("all", *map(census.total, shown)))
        yield table(["Split", *shown], rows)
        if census.types:
            yield table(["Relation type", "Links"], census.types.most_common())
        criteria = (each for one in self.accounts for each in one.campaign.scheme.criteria)
        free = {each.name for each in criteria if each.kind == "text"}
        for name, values in sorted(census.values.items()):
            if name in free or len(values) > _MOST_VALUES:
                yield f"{plain(name)} has {counted(values.total(), 'answer')} in free text."
            else:
                yield table([plain(name), "Times given"], values.most_common())

    def _provenance(self) -> Iterator[str]:
        census = self.census
        rows = [(how, census.link_origins[how], census.label_origins[how]) for how in PROVENANCES]
        if not (rows := [row for row in rows if any(row[1:])]):
            return
        yield "## Who made the links and labels"
        yield table(["As they stand in the release", "Links", "Labels and spans"], rows)
        models = census.models | {each.campaign.tagger for each in self.accounts}
        models |= {each.campaign.parser for each in self.accounts}
        if names := [f"“{plain(name)}”" for name in sorted(models) if name]:
            yield (
                f"Suggestions came from {series(names, len(names))}. People tend to keep what is "
                "filled in, so these graphs may favour those models when they are scored on them, "
                "and annotators who began from the same suggestions agree more."
            )

    def _share(self, campaign: Campaign, names: Mapping[int, str]) -> Iterator[str]:
        contents = self.contents
        if campaign not in contents.campaigns:
            yield "It is an earlier pass, whose work is here only within a later pass’s graphs."
            return
        taken, size = contents.taken[campaign.pk], campaign.entries.count()
        yield f"Of its {counted(size, 'dialogue')}, the release has its graph for {taken:,}."
        if not campaign.rounds:
            yield "**They are as they were submitted, and nobody reviewed them.**"
        for (earlier, later), count in sorted(contents.superseded.items()):
            if earlier == campaign.pk:
                yield f"For {count:,} more, the graph of “{names[later]}” is here in its place."

    def _process(self) -> Iterator[str]:
        yield "## How it was annotated"
        names = {each.campaign.pk: plain(each.campaign.name) for each in self.accounts}
        for campaign, folder, methods, versions in self.accounts:
            yield f"### {names[campaign.pk]}"
            said = list(self._share(campaign, names))
            if campaign.follows_id in names:
                said.append(
                    f"It started from the approved graphs of “{names[campaign.follows_id]}”."
                )
            if campaign.all_entries.filter(offered=False).exists():
                said.append("Its training and check dialogues are not released.")
            if versions:
                kept = counted(versions, "version")
                said.append(f"Its guidelines, in {kept}, are in `guidelines/{folder}/`.")
            else:
                said.append("It had no guidelines in Blocktalk.")
            yield " ".join([*said, f"Its tables are in `agreement/{folder}/`."])
            yield plain(methods)
        yield "## Annotators"
        yield self.plan.annotators.strip() or _UNSAID
        yield (
            "Annotators and reviewers appear only as P1, P2 and so on. Each campaign numbers its "
            "own. The dialogues, the guidelines and any free text are as they were written."
        )

    def _sources(self) -> Iterator[str]:
        yield "## Sources and licences"
        for key, corpus in self.contents.corpora.items():
            credit = plain(corpus.credit) or "Its files gave no credit and no licence."
            licence = f" {_MDC_LICENCE} {_MSDC}" if key == MDC.key else ""
            yield f"**{plain(corpus.name)}.** {credit}{licence}"
        if self.has_imported_acts:
            yield f"{builder_acts.CREDIT} Their labels state no licence."
        elif builder_acts.CRITERION in self.census.values:
            yield "The eight Builder dialogue acts are those of Shi, Feng and Lipani 2022."
        yield "The release holds the games’ own text, so their terms apply to it too."
        yield "## Licence of the annotations, and how to cite them"
        yield self.plan.licence.strip() or _UNSAID
