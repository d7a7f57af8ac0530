"""What a reader must know before quoting a figure on labels, or one from a second pass."""

from collections.abc import Iterator

from annotator.wording import counted, series
from evaluation.stats.campaign_record import CampaignRecord
from evaluation.stats.campaign_submissions import Submissions
from evaluation.stats.label_counts import is_prefilled, teams_in


def focus_notes(record: CampaignRecord) -> Iterator[str]:
    scheme = record.design.asks
    if scheme.focus:
        links = [f"{record.label(name)} links" for name in scheme.focus.types]
        labels = [f"“{each.label}”" for each in scheme.asked]
        yield (
            f"Annotators could change only {series([*links, *labels], 40)}, and the figures cover "
            "only that. The rest was locked, so counting it would inflate agreement."
        )


def label_notes(submissions: Submissions) -> Iterator[str]:
    couples = submissions.couples
    asked = submissions.record.design.asks.asked
    alike = [each.dialogue for each in couples if each.start == "prefilled"]
    if any(is_prefilled(alike, each) for each in asked):
        yield (
            "These figures include people who started from the same labels, which raises agreement."
        )
    if trained := {each.dialogue for each in couples if each.dialogue.trained_on}:
        yield f"The tagger was trained on {len(trained):,} of these dialogues."
    teams = teams_in(submissions.labelled, submissions.scope)
    if unmatched := sum(each.unmatched for each in teams):
        yield (
            f"Agreement on labels leaves out {counted(unmatched, 'labelled unit')} that could not "
            "be matched, because annotators split the text differently."
        )
