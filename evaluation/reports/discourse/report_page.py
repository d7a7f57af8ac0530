"""A campaign's report, laid out for its page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from django.http import HttpRequest
from django.utils.http import urlencode
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.accounts.models import Membership
from evaluation.reports.discourse.computing import Computed
from evaluation.reports.discourse.forms import ScopeForm
from evaluation.reports.files.campaign_prose import campaign_methods
from evaluation.reports.files.catalogue import CAMPAIGN_FILES
from evaluation.reports.files.charts import Chart
from evaluation.reports.files.label_charts import all_campaign_charts
from evaluation.reports.files.wording import MOST_ROWS
from evaluation.reports.shown_tables import Address, ShownTable, downloads, show
from evaluation.stats.campaign_agreement import NO_LINK
from evaluation.stats.campaign_record import ALL_PAIRS
from evaluation.stats.campaign_report import CampaignResults, with_names
from evaluation.stats.label_answers import none_of, titles_of
from evaluation.stats.tables import Table

_SHADES = 4
_OF_A_PAIR = ("by-type", "by-distance")
_OF_LINKS = ("agreement", "prefilling", "confusion", *_OF_A_PAIR)
_LISTING_PAIRS = ("agreement", "label-pairs", "span-pairs")
_LABEL_AGREEMENT = ("label-agreement", "span-agreement", "span-blocks")
_LABEL_DETAILS = ("label-by-label", "span-by-label", "label-pairs", "span-pairs")
_LABEL_USE = ("label-use", "label-prefilling", "label-suggestions")
_FOLDED = ("label-suggestions", "guidelines", *_LABEL_DETAILS)
_ONLY_FILES = ("label-agreement", "label-use")  # charts that would only repeat a short table
_GOLD = "gold-"


def _is_folded(key: str) -> bool:
    return key in _FOLDED or (key.startswith(_GOLD) and key != "gold-scores")


def _counts(table: Table) -> dict[tuple[str, ...], int]:
    cells = (tuple(row.labels) for row in table.rows)
    return dict(zip(cells, map(int, table.values("count")), strict=True))


def _matrix(counts: Mapping[tuple[str, ...], int], names: Sequence[str]) -> dict[str, Any]:
    """Shades compare the disagreements."""
    worst = max((count for (a, b), count in counts.items() if a != b), default=1)
    shades: dict[tuple[str, ...], int | str] = {
        cell: min(_SHADES, 1 + _SHADES * count // worst) for cell, count in counts.items()
    }
    shades |= {(name, name): "same" for name in names}
    rows = [(a, [(b, counts.get((a, b)), shades.get((a, b), 0)) for b in names]) for a in names]
    return {"names": names, "rows": rows}


def _link_matrix(table: Table) -> dict[str, Any]:
    """The commonest types first, and no link last."""
    counts = {}
    totals: Counter[str] = Counter()
    for labels, count in _counts(table).items():
        cell = tuple("" if label == NO_LINK else label for label in labels)
        counts[cell] = count
        totals.update(dict.fromkeys(filter(None, cell), count))
    names = [*(name for name, _ in totals.most_common()), ""]
    return _matrix(counts, names) | {"table": table, "criterion": None}


def _label_matrices(results: CampaignResults, table: Table) -> list[dict[str, Any]]:
    """One for each criterion, with the labels that were used in the rubric's order."""
    asked = results.design.asks.asked
    titles = titles_of(asked)
    matrices = []
    for criterion in asked:
        own = replace(table.part(titles[criterion.name]), title=titles[criterion.name])
        if counts := _counts(own):
            used = {name for cell in counts for name in cell}
            names = [name for name in (*criterion.labels, none_of(criterion)) if name in used]
            matrices.append(_matrix(counts, names) | {"table": own, "criterion": criterion.name})
    return matrices


def _exports(request: HttpRequest, member: Membership, pk: int, *, names: bool) -> Address:
    """Files of the same scope as the page."""
    query = {name: request.GET[name] for name in ScopeForm.base_fields if request.GET.get(name)}
    if names:
        query["names"] = "1"
    ending = f"?{urlencode(query)}" if query else ""
    return lambda file: url("campaign-export", member.project, pk, file) + ending


def _pairs(results: CampaignResults) -> list[str]:
    listing = (table for table in results.tables if table.key in _LISTING_PAIRS)
    return list(dict.fromkeys(row.labels[0] for table in listing for row in table.rows))


def _first_bars(chart: Chart) -> Chart:
    """As many as its table shows. Fifty annotators make over a thousand pairs."""
    if len(chart.categories) <= MOST_ROWS:
        return chart
    series = [replace(each, bars=each.bars[:MOST_ROWS]) for each in chart.series]
    title = f"{chart.title}, the first {MOST_ROWS} of {len(chart.categories):,} rows"
    return replace(chart, title=title, categories=chart.categories[:MOST_ROWS], series=series)


def _own_rows(table: Table, pair: str) -> Table:
    """Links and labels may have different pairs in scope, and a single pair has no pooled rows."""
    held = {row.labels[0] for row in table.rows}
    return table.part(held.pop() if pair == ALL_PAIRS and len(held) == 1 else pair)


def _of_links(tables: Mapping[str, Table], pair: str, address: Address) -> dict[str, Any]:
    if "agreement" not in tables:
        return {}
    return {
        "details": [show(_own_rows(tables[key], pair), address) for key in _OF_A_PAIR],
        "matrix": _link_matrix(_own_rows(tables["confusion"], pair)),
    }


def _of_labels(
    results: CampaignResults, shown: Mapping[str, ShownTable], pair: str, address: Address
) -> dict[str, Any]:
    def among(keys: Sequence[str]) -> list[ShownTable]:
        return [shown[key] for key in keys if key in shown]

    found: dict[str, Any] = {
        "label_agreement": among(_LABEL_AGREEMENT),
        "label_details": among(_LABEL_DETAILS),
        "label_use": among(_LABEL_USE),
    }
    if confusion := shown.get("label-confusion"):
        found["label_matrices"] = _label_matrices(results, _own_rows(confusion.table, pair))
        found["label_matrix_csv"] = confusion.csv
    if kappas := shown.get("label-pairs-by-label"):
        found["label_kappas"] = show(_own_rows(kappas.table, pair), address, folded=True)
    return found


def shown_report(
    request: HttpRequest, member: Membership, pk: int, computed: Computed
) -> dict[str, Any]:
    """The tables by pair have only the chosen pair's rows, and the pooled ones for the charts."""
    pairs = _pairs(with_names(computed.outline, computed.names))
    pair = request.GET["pair"] if request.GET.get("pair") in pairs else next(iter(pairs), "")
    pseudonymous = dict(zip(pairs, _pairs(computed.outline), strict=True))
    results = computed.results([pseudonymous[pair]] if pair else [])
    named = with_names(results, computed.names)
    tables = {table.key: table for table in named.tables}
    names = request.GET.get("names") == "1"
    as_shown = _exports(request, member, pk, names=True)
    shown = {
        key: show(table, as_shown, folded=_is_folded(key))
        for key, table in tables.items()
        if table.rows
    }
    charts = list(map(_first_bars, all_campaign_charts(named)))
    drawn = {chart.key: (chart, as_shown(f"{chart.key}.svg")) for chart in charts}
    placed = (*_OF_LINKS, *(key for key in shown if key.startswith(("label-", "span-", _GOLD))))
    return {
        "report": named,
        "tables": shown,
        "pairs": pairs,
        "pair": pair,
        "is_prefilled": results.design.start != "blank" or "label-suggestions" in tables,
        **_of_links(tables, pair, as_shown),
        **_of_labels(named, shown, pair, as_shown),
        "gold": [each for key, each in shown.items() if key.startswith(_GOLD)],
        "others": [each for key, each in shown.items() if key not in placed],
        "drawn": [each for key, each in drawn.items() if key in _OF_LINKS],
        "label_charts": [each for key, each in drawn.items() if key.endswith("-by-label")],
        "charts": msgspec.to_builtins([each for each in charts if each.key not in _ONLY_FILES]),
        "methods": campaign_methods(results),
        "downloads": downloads(CAMPAIGN_FILES, _exports(request, member, pk, names=names)),
        "names": names,
        "pseudonyms": ", ".join(f"{key} is {name}" for key, name in computed.names.items()),
    }
