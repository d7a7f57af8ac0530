"""A chart as an SVG file for print. Plotly needs a browser to make one, and a command has none."""

import textwrap
import unicodedata
from collections.abc import Callable, Iterator
from html import escape
from math import ceil, floor, log10

from annotator.text import UNPRINTABLE
from evaluation.reports.files.charts import Bar, Chart, Series
from evaluation.stats.study_report import DEMO

_WIDTH = 640
_LEFT = 190  # of the plot
_RIGHT = 570
_MARGIN = 12
_BAR = 14
_LINE = 15
_GAP = 12
_LETTER = 7  # a generous width of one, at the usual size
_PLOT = 260  # the height of a chart of lines
_DASHES = ("none", "6 3", "2 2", "6 2 2 2")  # so that lines differ in grey print too
_CENTRED = 'text-anchor="middle"'
_Scale = Callable[[float], float]  # from a value to its x or y


def _text(x: float, y: float, text: str, more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {more}>{escape(UNPRINTABLE.sub(" ", text))}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{height:.1f}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{colour}"/>'


def _letters(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, max(1, width // _LETTER * len(text) // _letters(text)))


def _ticks(low: float, high: float) -> list[float]:
    power = 10.0 ** floor(log10((high - low) / 7))
    step = next(power * times for times in (1, 2, 5, 10) if (high - low) / (power * times) <= 7)
    return [n * step for n in range(floor(low / step), ceil(high / step - 1e-9) + 1)]


def _scale(ticks: list[float], start: float, end: float) -> _Scale:
    return lambda value: start + (end - start) * (value - ticks[0]) / (ticks[-1] - ticks[0])


def _pen(series: Series, number: int) -> str:
    dashes = _DASHES[number % len(_DASHES)]
    return f'stroke="{series.colour}" stroke-width="2" stroke-dasharray="{dashes}"'


def _legend(chart: Chart, y: float) -> tuple[list[str], float]:
    parts = []
    x = _MARGIN
    key = 26 if chart.along else 14
    for number, series in enumerate(chart.series):
        lines = _wrapped(series.name, _WIDTH - 4 * _MARGIN)
        width = key + 14 + _LETTER * _letters(lines[0])
        if x > _MARGIN and x + width > _WIDTH:
            x = _MARGIN
            y += _LINE
        stroke = f'<path d="M{x} {y - 4:.1f}h22" {_pen(series, number)}/>'
        parts.append(stroke if chart.along else _box(x, y - 9, 10, 10, series.colour))
        parts += [_text(x + key, y + n * _LINE, line) for n, line in enumerate(lines)]
        x += width
        y += (len(lines) - 1) * _LINE
    return parts, y + _LINE


def _bars(chart: Chart, category: int, top: float, place: _Scale) -> Iterator[str]:
    for number, series in enumerate(chart.series):
        bar = series.bars[category]
        y = top + number * _BAR
        start, end = sorted((place(0), place(bar.value or 0)))
        yield _box(start, y + 1, end - start, _BAR - 2, series.colour)
        if bar.low is not None and bar.high is not None:
            yield _line(place(bar.low), y + _BAR / 2, place(bar.high), y + _BAR / 2, "#000")
            for bound in (bar.low, bar.high):
                yield _line(place(bound), y + 4, place(bound), y + _BAR - 4, "#000")
        yield _text(max(end, place(bar.high or 0)) + 4, y + _BAR - 3.5, bar.text, 'font-size="10"')


def _bar_plot(chart: Chart, top: float) -> tuple[list[str], float]:
    """With the y of its lower edge."""
    ticks = _ticks(*chart.span)
    place = _scale(ticks, _LEFT, _RIGHT)
    parts = []
    y = top + _GAP / 2
    bars = _BAR * len(chart.series)
    for number, category in enumerate(chart.categories):
        lines = _wrapped(category, _LEFT - _MARGIN)
        height = max(bars, len(lines) * _LINE)
        first = y + (height - len(lines) * _LINE) / 2 + 11.5
        for n, line in enumerate(lines):
            parts.append(_text(_LEFT - 8, first + n * _LINE, line, 'text-anchor="end"'))
        parts += _bars(chart, number, y + (height - bars) / 2, place)
        y += height + _GAP
    grid = [_line(place(tick), top, place(tick), y, "#ddd" if tick else "#555") for tick in ticks]
    parts += [_text(place(tick), y + 14, f"{tick:g}", _CENTRED) for tick in ticks]
    parts.append(_text((_LEFT + _RIGHT) / 2, y + 32, chart.axis, _CENTRED))
    return [*grid, *parts], y


def _curve(series: Series, number: int, xs: list[float], up: _Scale) -> Iterator[str]:
    points = [(x, bar) for x, bar in zip(xs, series.bars, strict=True) if bar.value is not None]

    def through(end: Callable[[Bar], float | None]) -> list[str]:
        ys = (bar.value if end(bar) is None else end(bar) for _, bar in points)
        return [f"{x:.1f},{up(y or 0):.1f}" for (x, _), y in zip(points, ys, strict=True)]

    band = " ".join([*through(lambda bar: bar.high), *reversed(through(lambda bar: bar.low))])
    yield f'<polygon points="{band}" fill="{series.colour}" opacity="0.15"/>'
    line = " ".join(through(lambda bar: bar.value))
    yield f'<polyline points="{line}" fill="none" {_pen(series, number)}/>'


def _line_plot(chart: Chart, top: float) -> tuple[list[str], float]:
    ticks = _ticks(*chart.span)
    left = 60
    right = _WIDTH - 30
    bottom = top + _PLOT
    up = _scale(ticks, bottom, top)
    xs = list(map(_scale(chart.places, left, right), chart.places))
    parts = [_line(left, up(tick), right, up(tick), "#ddd" if tick else "#555") for tick in ticks]
    parts += [_text(left - 8, up(tick) + 4, f"{tick:g}", 'text-anchor="end"') for tick in ticks]
    for number, series in enumerate(chart.series):
        parts += _curve(series, number, xs, up)
    for x, mark in zip(xs, chart.categories, strict=True):
        parts.append(_text(x, bottom + 14, mark, _CENTRED))
    parts.append(_text((left + right) / 2, bottom + 32, chart.along, _CENTRED))
    parts.append(_text(-(top + bottom) / 2, 22, chart.axis, f'{_CENTRED} transform="rotate(-90)"'))
    return parts, bottom


def chart_svg(chart: Chart, *, demo: bool) -> bytes:
    title = _wrapped(chart.title, _WIDTH - 60)
    bold = 'font-weight="bold" font-size="13"'
    parts = [_text(_MARGIN, 22 + n * _LINE, line, bold) for n, line in enumerate(title)]
    top: float = 28 + len(title) * _LINE
    if len(chart.series) > 1 or chart.along or chart.key.startswith("majority-"):
        legend, top = _legend(chart, top)
        parts += legend
    plot, y = (_line_plot if chart.along else _bar_plot)(chart, top)
    parts += plot
    if demo:
        parts.append(_text(_MARGIN, y + 52, DEMO, 'font-style="italic"'))
    height = round(y + (64 if demo else 44))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_WIDTH} {height}" '
        'font-family="Helvetica, Arial, sans-serif" font-size="12">'
    )
    background = _box(0, 0, _WIDTH, height, "#fff")
    return "\n".join([opening, background, *parts, "</svg>\n"]).encode()
