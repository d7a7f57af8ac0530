"""The effect of pre-filling, and each person's edits and time."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import Count, Sum

from annotator.discourse.models import Campaign, Handover, Revision
from evaluation.reports.discourse.agreement_tables import KAPPA, LINK_F1, TYPED_F1, agreement_cells, f1
from evaluation.reports.discourse.submissions import Submission, Submissions
from evaluation.reports.discourse.tables import Cell, GraphColumn, GraphTable, Undefined, make_table
from evaluation.stats.graph_agreement import cases_of, link_f1, typed_f1

STARTS = {"prefilled": "pre-filled", "blank": "blank", "mixed": "one of each"}
TRAINING = {False: "new to the parser", True: "trained on"}
_GRAPHS, _EDITS, _MINUTES = (
    GraphColumn("graphs", "Graphs"),
    GraphColumn("edits", "Edits"),
    GraphColumn("minutes", "Minutes", 1),
)
_PACE = GraphColumn("seconds_a_unit", "Seconds a unit", 1)


def _effort(submissions: Sequence[Submission]) -> dict[str, Cell]:
    seconds = float(sum(each.seconds for each in submissions))
    units = sum(len(each.annotation.graph.units) for each in submissions)
    return {
        "graphs": len(submissions),
        "edits": sum(each.edits for each in submissions),
        "minutes": seconds / 60,
        "seconds_a_unit": seconds / units if units else Undefined("no units"),
    }


def _closeness(submissions: Sequence[Submission]) -> dict[str, Cell]:
    against = [each.against_start for each in submissions if each.against_start]
    scores = {"start_link_f1": link_f1(cases_of(against)), "start_typed_f1": typed_f1(cases_of(against))}
    return {key: f1(score) for key, score in scores.items()} if against else {}


def _conditions(submissions: Submissions) -> Iterator[dict[str, Cell]]:
    for trained_on, dialogues in TRAINING.items():
        for start, label in STARTS.items():
            comparisons = submissions.comparisons(start=start, trained_on=trained_on)
            own = [
                s for s in submissions.all if s.trained_on == trained_on and start == ("prefilled", "blank")[s.blank]
            ]
            if own or comparisons:
                row = {
                    "dialogues": dialogues,
                    "start": label,
                    "pairs": len(comparisons),
                    **agreement_cells(comparisons),
                }
                yield row | (_effort(own) | _closeness(own) if own else {})


def _prefilling_table(submissions: Submissions) -> GraphTable:
    parser = bool(submissions.campaign.parser)
    origin = "the parser" if parser else "the import"
    return make_table(
        "prefilling",
        "Effect of pre-filling",
        "Agreement is pooled over every two graphs of a dialogue that started the same way. Time is active editing "
        f"time up to the first submission. Closeness is F1 against the graph from {origin}, which blank starts never "
        "saw." + parser * " Dialogues that the parser was trained on are kept apart.",
        [
            *([GraphColumn("dialogues", "Dialogues", None)] if parser else []),
            *(GraphColumn("start", "Start", None), _GRAPHS, GraphColumn("pairs", "Pairs"), LINK_F1, TYPED_F1, *KAPPA),
            *(_MINUTES, _PACE),
            GraphColumn("start_link_f1", f"Link F1 with {origin}", 3),
            GraphColumn("start_typed_f1", f"Typed F1 with {origin}", 3),
        ],
        _conditions(submissions),
    )


def _all_work(campaign: Campaign, path: str) -> dict[str, tuple[int, float]]:
    """Each person's edits and seconds, in the graphs that reach the campaign by this path."""
    revisions = Revision.objects.filter(**{f"graph__{path}__item__pool": campaign}).exclude(author=None)
    rows = revisions.values_list("author__username").annotate(n=Count("pk"), time=Sum("seconds"))
    return {name: (edits, seconds) for name, edits, seconds in rows}


def _annotators_table(submissions: Submissions) -> GraphTable:
    people = defaultdict(list)
    for each in submissions.all:
        people[each.annotation.annotator].append(each)
    returns = Handover.objects.filter(graph__assignment__item__pool=submissions.campaign, kind=Handover.Kind.RETURNED)
    returned = Counter(returns.values_list("graph__owner__username", flat=True))
    totals = _all_work(submissions.campaign, "assignment")

    def row(name: str) -> dict[str, Cell]:
        links = [link for each in people[name] for link in each.annotation.graph.links]
        edits, seconds = totals.get(name, (0, 0.0))
        return _effort(people[name]) | {
            "annotator": name,
            "links": len(links),
            "untouched": sum(link.origin == "suggested" for link in links),
            "bulk": sum(link.bulk for link in links),
            "returned": returned[name],
            "all_edits": edits,
            "all_minutes": seconds / 60,
        }

    return make_table(
        "annotators",
        "Edits and time",
        "Counted up to each graph’s first submission. The last two columns add drafts, and work after a return. "
        "An undo is an edit, and time is active editing time.",
        [
            *(
                GraphColumn("annotator", "Annotator", None),
                _GRAPHS,
                _EDITS,
                _MINUTES,
                _PACE,
                GraphColumn("links", "Links"),
            ),
            *(GraphColumn("untouched", "Suggestions left as they were"), GraphColumn("bulk", "Accepted in bulk")),
            *(
                GraphColumn("returned", "Returns"),
                GraphColumn("all_edits", "All edits"),
                GraphColumn("all_minutes", "All minutes", 1),
            ),
        ],
        map(row, sorted(people.keys() | totals.keys())),
    )


def _reviewers_table(campaign: Campaign) -> GraphTable:
    handovers = Handover.objects.filter(item__pool=campaign).exclude(kind=Handover.Kind.SUBMITTED)
    decisions, totals = Counter(handovers.values_list("author__username", "kind")), _all_work(campaign, "review")
    rows: list[dict[str, Cell]] = []
    for name in sorted(totals.keys() | {name for name, _ in decisions}):
        edits, seconds = totals.get(name, (0, 0.0))
        counts = {kind: decisions[name, kind] for kind in ("approved", "returned")}
        rows.append({"reviewer": name, **counts, "edits": edits, "minutes": seconds / 60})
    columns = [
        GraphColumn("reviewer", "Reviewer", None),
        GraphColumn("approved", "Approvals"),
        GraphColumn("returned", "Returns"),
    ]
    return make_table("reviewers", "Reviewers", "Settling a dispute is an edit.", [*columns, _EDITS, _MINUTES], rows)


def work_tables(submissions: Submissions) -> Iterator[GraphTable]:
    if submissions.campaign.start != Campaign.Start.BLANK:
        yield _prefilling_table(submissions)
    yield _annotators_table(submissions)
    yield _reviewers_table(submissions.campaign)
