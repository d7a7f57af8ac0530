"""The definitions and tables of model judges that a study's report shares with a plain table's."""

from evaluation.stats.judges.alternative import FEWEST_ITEMS, Contest, Result
from evaluation.stats.tables import Cell, Cells, Column, Row, Table, value_cell

SIDES = ("Model with people", "People with each other")
AGREEMENT = (
    "Raw agreement, over the items that the model and at least two people answered. The first "
    "figure is the share of an item's people who gave the model's answer, and the second the share "
    "of their pairs that agree. Each is averaged over the items. If no item has two people, the "
    "first is over those with one."
)
CONFUSION = (
    "Each answer of a person counts once, in the row of their label and the column of the label "
    "that the model gave the same item."
)


def verdict_row(names: list[str], result: Result) -> Row:
    figures = (value_cell(each, result.reason) for each in (result.winning_rate, result.advantage))
    won = sum(contest.is_won for contest in result.people.values())
    counts = (result.tested_items, len(result.people), won, result.left_out)
    verdict = {True: "passes", False: "does not pass", None: "not tested"}[result.passes]
    return Row([*names, verdict], [*figures, *map(Cell, counts)])


def verdict_table(rows: list[Row], epsilon: float) -> Table:
    definition = (
        "The test of Calderon, Reichart and Dror (2025), over the items that the model and at "
        f"least two people answered, and the people with {FEWEST_ITEMS} or more of them. Each "
        "person is left out in turn. On each item, they and the model are scored against the other "
        "people: by the share who gave the same label, or by minus the root mean square difference "
        "if all answers are numbers. Each wins if its score is at least the other's. The model can "
        "replace a person if a one-sided t-test finds their lead in wins to be below "
        f"ε = {epsilon:g}, after the Benjamini–Yekutieli correction at .05. The winning rate is "
        "the share of people that it can replace, and the model passes at .5. The advantage is "
        "the mean, over people, of the model's share of wins."
    )
    columns = [Column(label, "coefficient") for label in ("Winning rate", "Advantage")]
    counts = ("Items", "People tested", "Replaceable", "Not tested")
    columns += [Column(label, "count") for label in counts]
    title = "Alternative annotator test of each model"
    heads = ["Criterion", "Model", "Result"]
    return Table("judge-test", "judges", title, definition, heads, columns, rows)


def contest_cells(contest: Contest) -> Cells:
    figures = (contest.model_wins, contest.person_wins, contest.p, contest.corrected_p)
    return [*map(Cell, figures), Cell(contest.items)]


def contest_table(rows: list[Row]) -> Table:
    definition = (
        "The shares of a person's items that the model and the person win, where both win a draw. "
        "p is from the one-sided t-test, and is corrected by Benjamini and Yekutieli's method over "
        "the people of one model and criterion."
    )
    columns = [Column(label, "coefficient") for label in ("Model wins", "Person wins")]
    columns += [Column("p", "p"), Column("Corrected p", "p"), Column("Items", "count")]
    title = "Alternative annotator test: each model against each person"
    heads = ["Criterion", "Model", "Person"]
    return Table("judge-test-by-person", "judges", title, definition, heads, columns, rows)
