"""A moment, and the moves made so far in the run, as the network's inputs."""

from collections.abc import Mapping, Sequence
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.world.game import Moment
from parser_worker.ml.builder.cells import Cells, offset_kinds
from parser_worker.ml.builder.chat import UNKNOWN, Chat, last_words
from parser_worker.ml.builder.site import Ints, Site, Step

Floats = NDArray[np.float32]


class RunInputs(NamedTuple):
    words: Ints  # (word)
    word_features: Floats  # (word, feature)
    word_colours: Floats  # (word, colour)


class StepInputs(NamedTuple):
    progress: Floats  # (feature)
    matches: NDArray[np.bool_]  # (word, feature): how a word fits what has been done
    palette: Floats  # (colour, feature)
    cells: NDArray[np.int8]  # (cell, feature). The blocks come first.
    tints: NDArray[np.bool_]  # (cell, relation, colour)
    allowed: NDArray[np.bool_]  # (cell, colour)
    offsets: NDArray[np.uint8]  # (cell, block)
    blocks: NDArray[np.bool_]  # (block): false for the one that stands in for none


def number_words(vocabulary: Sequence[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(vocabulary, UNKNOWN + 1)}


def _one_of(value: int, size: int) -> list[bool]:
    return [min(value, size - 1) == number for number in range(size)]


def _floats(columns: Sequence[Any]) -> Floats:
    return np.stack(columns, axis=-1).astype(np.float32)


def _streak(run: Sequence[Step]) -> int:
    """The moves at its end that are of one kind and colour."""
    return len(list(takewhile(lambda step: step[1:] == run[-1][1:], reversed(run))))


def _strides(run: Sequence[Step]) -> list[tuple[int, ...]]:
    return [tuple((second.at - first.at).tolist()) for first, second in pairwise(run)]


def _straight(run: Sequence[Step]) -> int:
    """The moves at its end that lie evenly along one line."""
    strides = _strides(run)
    even = takewhile(lambda stride: stride == strides[-1], reversed(strides))
    return len(list(even)) + bool(run)


class Reader:
    """Reads one run. Make each of its moves on `site`, and ask for the next step."""

    def __init__(
        self, moment: Moment, vocabulary: Mapping[str, int], mirrored: bool = False
    ) -> None:
        self.site = Site(moment, mirrored)
        colours = self.site.arena.names
        self._chat = Chat(last_words(moment.events, colours, mirrored), vocabulary, len(colours))
        self._cells = Cells(self.site)
        chat = self._chat
        features = [
            chat.by_architect,
            *(chat.runs_ago == number for number in range(3)),
            *(chat.messages_ago == number for number in range(3)),
            chat.colours @ (self.site.counts() > 0),
            chat.colours @ self._used(self.site.steps[-1:]),
            chat.colours @ self._used(self.site.last_run),
        ]
        self.run = RunInputs(chat.words, _floats(features), chat.colours.astype(np.float32))

    def _used(self, steps: Sequence[Step]) -> NDArray[np.bool_]:
        used = np.zeros(len(self.site.arena.names), dtype=bool)
        used[[step.colour for step in steps]] = True
        return used

    def step(self, blocks: Ints, empty: Ints) -> StepInputs:
        site = self.site
        cells = np.concatenate([blocks, empty])
        at = site.positions(cells)
        anchors = max(1, len(blocks))
        return StepInputs(
            self._progress(len(blocks)),
            self._matches(),
            self._palette(),
            *self._cells.describe(cells, blocks),
            site.allowed(cells),
            offset_kinds(at, at[:anchors]),
            np.arange(anchors) < len(blocks),
        )

    def _progress(self, blocks: int) -> Floats:
        site = self.site
        run = site.run
        earlier = site.last_run
        stride = np.array((_strides(site.steps[-2:]) or [(0, 0, 0)])[0])
        picks = sum(not step.placed for step in run)
        features = [
            *_one_of(len(run), 9),
            len(run) / 8,
            len(run) % 2,
            *_one_of(_streak(run), 4),
            *_one_of(_straight(run), 5),
            *_one_of(int(self._used(run).sum()), 4),
            *_one_of(len(earlier), 5),
            len(run) == len(earlier),
            len(run) < len(earlier),
            picks > 0,
            0 < picks == len(run) - picks,
            picks > len(run) - picks,
            picks == sum(step.placed for step in earlier) > 0,
            bool(site.steps) and not site.steps[-1].placed,
            *(stride > 0),
            *(stride < 0),
            np.abs(stride).sum() == 1,
            np.abs(stride).max() > 1,
            blocks == len(run) - 2 * picks,
            np.log1p(blocks) / 3,
            site.has_pose,
            site.heading[0] * site.has_pose,
            site.gaze[1] * site.has_pose,
            np.log1p((self._chat.runs_ago == 0).sum()) / 3,
        ]
        return np.array(features, dtype=np.float32)

    def _matches(self) -> NDArray[np.bool_]:
        chat = self._chat
        run = self.site.run
        columns = [chat.colours @ self._used(run), chat.colours @ self._used(run[-1:])]
        for done in (len(run), _streak(run), _straight(run)):
            columns += [(chat.counts == done) & (done > 0), chat.counts > done]
        columns.append((2 * chat.counts == len(run)) & bool(run))
        # Whether the new words' numbers, up to this one, add up to more than has been done
        asked = np.cumsum(chat.counts * (chat.runs_ago == 0) * chat.by_architect)
        columns += [asked > len(run), (asked == len(run)) & bool(run)]
        return np.stack(columns, axis=-1)

    def _palette(self) -> Floats:
        chat = self._chat
        site = self.site
        said = chat.colours & chat.by_architect[:, None]
        new = said[chat.runs_ago == 0]
        named = new[new.any(axis=1)]
        unused = named[~(named @ self._used(site.run))]
        features = [
            named.sum(axis=0).clip(max=3) / 2,
            named[:1].any(axis=0),
            named[-1:].any(axis=0),
            unused[:1].any(axis=0),
            said[said.any(axis=1)][-1:].any(axis=0),
            said[chat.runs_ago == 1].any(axis=0),
            self._used(site.steps[-1:]),
            self._used(site.steps[-2:-1]),
            self._used(site.run),
            self._used([step for step in site.run if not step.placed]),
            self._used(site.last_run),
            self._used(site.last_run[len(site.run) :][:1]),
            site.counts() > 0,
        ]
        return _floats(features)
