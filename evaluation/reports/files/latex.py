"""A report's tables as a LaTeX document, which any engine and template can take.

It is plain ASCII, unless it holds Cyrillic or CJK text.
"""

import re
import textwrap
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from evaluation.reports.files import latex_scripts
from evaluation.reports.files.document import Document
from evaluation.reports.files.wording import MOST_ROWS, Printed, caption, printed_row
from evaluation.stats.study_report import DEMO
from evaluation.stats.tables import Row, Table

_FLOATS_HELD = 12
_ROWS_A_FLOAT = 18  # of two or three lines each, which fill a page
_MATH = (
    "αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi "
    "ρrho ςvarsigma σsigma τtau υupsilon φphi χchi ψpsi ωomega "
    "ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega "
    r"\backslash {{ }} ~sim ×times ±pm →to ≤le ≥ge ·cdot"
)
_LETTERS = "ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi †dag §S"
_SPELT = {
    **{sign: f"\\{sign}" for sign in "&%#_"},
    "$": r"{\char36}",  # \$ can bring in a bitmap font, which publishers refuse
    **{sign: f"${sign}$" for sign in "<>|"},
    # After \\, or after ! and ?, these would mean something else.
    **{sign: f"{{{sign}}}" for sign in "[]*`"},
    **{entry[0]: f"$\\{entry[1:]}$" for entry in _MATH.split()},
    **{entry[0]: f"{{\\{entry[1:]}}}" for entry in _LETTERS.split()},
    "^": r"\^{}",
    '"': "''",
    "“": "``",
    "”": "''",
    "‘": "{`}",
    "’": "'",
    "–": "--",
    "—": "---",
    "−": "$-$",
}
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327"
_ACCENTS = dict(zip(_MARKS, "`'^~=u.\"rHvdc", strict=True))
_PREAMBLE = r"""
% To use a table in a paper, copy it with the next two packages and the two commands.
% A character that LaTeX's standard fonts lack is given by its code point, as in [U+6A21].
\documentclass{article}
\usepackage{booktabs}
\usepackage{graphicx}
\newcommand{\stacked}[1]{\begin{tabular}[t]{@{}r@{}}#1\end{tabular}}
\newcommand{\fitted}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
\usepackage[margin=2cm]{geometry}
""".strip()
_CODE_POINT = re.compile(r"\{\[U\+[0-9A-F]+\]\}")
_LOSS = r"\emph{Characters that LaTeX's fonts lack, such as emoji, are given by their code points.}"


def _character(character: str) -> str:
    if character in _SPELT or " " <= character <= "~":
        return _SPELT.get(character, character)
    parts = unicodedata.normalize("NFKD", character)
    base = parts[0]
    marks = parts[1:]
    if marks and base.isascii() and base.isalpha() and set(marks) <= _ACCENTS.keys():
        base = r"\i" if base == "i" and marks[0] not in "\u0323\u0327" else base
        for mark in marks:
            base = f"\\{_ACCENTS[mark]}{{{base}}}"
        return base
    if parts.isascii() and parts != character:
        return "".join(map(_character, parts))
    return f"{{[U+{ord(character):04X}]}}"


def _latin(text: str) -> str:
    spelt = map(_character, text)
    # Hyphens in a row would join into a dash.
    pairs = pairwise([*spelt, ""])
    return "".join("-{}" if this == "-" == after else this for this, after in pairs)


def escape(text: str) -> str:
    parts = latex_scripts.WORD.split(re.sub(r"\s+", " ", unicodedata.normalize("NFC", text)))
    return "".join(
        latex_scripts.spell(part) if number % 2 else _latin(part)
        for number, part in enumerate(parts)
    )


def _number(text: str) -> str:
    return re.sub(r"-(?=\d)", "$-$", escape(text))


def _stacked(lines: list[str]) -> str:
    return lines[0] if len(lines) == 1 else r"\stacked{" + r"\\".join(lines) + "}"


def _cell(cell: Printed | None) -> str:
    if cell is None:
        return "--"
    below = [rf"{{\scriptsize {_number(line)}}}" for line in cell.below]
    return _stacked([_number(cell.value), *below])


def _heading(label: str) -> str:
    return _stacked([escape(line) for line in textwrap.wrap(label, 14)])


def _line(labels: list[str], cells: Iterable[str]) -> str:
    return " & ".join([*map(escape, labels), *cells]) + r" \\"


def _in_label(found: re.Match[str]) -> str:
    return "." if found[0] == "_" else f"u{ord(found[0]):x}"


def _float(table: Table, rows: list[Row], part: int, note: str) -> str:
    alignment = ["l" for _ in table.heads] + ["r" for _ in table.columns]
    words = f"{table.title}, continued." if part else f"{table.title}. {caption(table)}"
    label = re.sub(r"[^A-Za-z0-9-]", _in_label, table.key)
    lines = [
        r"\begin{table}[!htp]\centering\small",
        rf"\fitted{{\begin{{tabular}}{{{''.join(alignment)}}}",
        r"\toprule",
        _line(table.heads, (_heading(column.label) for column in table.columns)),
        r"\midrule",
        *(_line(row.labels, map(_cell, printed_row(table, row))) for row in rows),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{escape(words + note)}}}" + ("" if part else rf"\label{{tab:{label}}}"),
        r"\end{table}",
    ]
    return "\n".join(lines)


def whole_document(body: str) -> str:
    """It says so if any character has to be given by its code point."""
    preamble = [_PREAMBLE]
    parts = [body]
    if _CODE_POINT.search(body):
        parts.append(_LOSS)
    if not body.isascii():
        preamble.append(latex_scripts.preamble(body))
        parts.append(latex_scripts.LOSS)
    return "\n\n".join(["\n".join([*preamble, r"\begin{document}"]), *parts, "\\end{document}\n"])


def latex_document(report: Document) -> bytes:
    note = f" {DEMO}" if report.demo else ""
    floats = [
        _float(table, table.rows[start : min(start + _ROWS_A_FLOAT, MOST_ROWS)], start, note)
        for table in report.tables
        for start in range(0, min(len(table.rows), MOST_ROWS), _ROWS_A_FLOAT)
    ]
    # LaTeX can hold back only so many floats.
    for last in range(_FLOATS_HELD - 1, len(floats), _FLOATS_HELD):
        floats[last] += "\n\\clearpage"
    said = [escape(" ".join(report.summary))] if report.summary else []
    parts = [rf"\section*{{{escape(report.title)}}}", *said, *map(escape, report.notes), *floats]
    return whole_document("\n\n".join(parts)).encode()
