"""Working out which rows an import adds to a project. Nothing here writes to the database."""

from functools import partial
from itertools import chain

from annotator.accounts.models import Project
from annotator.formats.material import Material
from annotator.library.acts.pairing import new_acts
from annotator.library.casting import gather_troupes
from annotator.library.game_planning import GamePlan
from annotator.library.graph_planning import GraphPlan
from annotator.library.known_games import KnownGames, Rows, Source
from annotator.library.report import ImportReport
from annotator.library.sorting import Sorter
from annotator.progress import Progress


class Plan:
    """`rows` come unsaved, each after those that it points to. Then `report` is whole."""

    def __init__(self, project: Project, material: Material) -> None:
        self._material = material
        self.report = ImportReport(refused=material.refused, skipped=material.skipped)
        self._sorter = Sorter(project, material)
        self._known = KnownGames(project, self._sorter, self.report)
        self._games = GamePlan(material, self._sorter, self._known, self.report)
        self._graphs = GraphPlan(material, self._sorter, self._known, self.report)
        stored = dict(project.lexicons.values_list("name", "entries"))
        given = material.lexicons.items()
        self.lexicons = {name: entries for name, entries in given if stored.get(name) != entries}
        uncast = chain(self._games.uncast(), self._graphs.uncast())
        self.troupes = gather_troupes(uncast, self._sorter.corpora, material.casting)
        self._sorter.troupes = self.troupes

    @property
    def relation_types(self) -> set[str]:
        return self._graphs.relation_types

    def rows(self, progress: Progress) -> Rows:
        material = self._material
        for name in dict.fromkeys([*material.targets, *material.splits]):
            corpus = yield from self._known.corpus(self._sorter.home)
            yield from self._games.target(corpus, name)
        for target in material.corpus_targets.values():
            corpus = yield from self._known.corpus(self._sorter.described(target.corpus))
            yield from self._games.target(corpus, target.name)
        if material.acts:
            corpus = yield from self._known.corpus(self._sorter.home)
            for row in new_acts(corpus, material):
                self.report.added["dialogue act"] += len(material.acts[row.key])
                yield row
        self.report.added["keyword list"] += len(self.lexicons)
        documents = chain(
            (partial(self._games.entry, index) for index in range(len(material.games))),
            (partial(self._games.game, name, Source.LOG) for name in material.logs),
            (partial(self._games.game, name, Source.TRANSCRIPT) for name in material.transcripts),
            (partial(self._graphs.dialogue, index) for index in range(len(material.dialogues))),
        )
        for done, document in enumerate(documents):
            progress("Anchoring and saving", done, material.size)
            yield from document()
        self._graphs.report_strays(material.size)
        self.report.notes += self._sorter.notes
        self.report.notes += map(str, self.troupes.values())
        self._games.report_rewording()
        self.report.notes += [f"Left out of {line}." for line in material.left_out]
