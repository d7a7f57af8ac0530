from typing import ClassVar, Self

import msgspec
from django.db import models

from annotator.corpus.models import Corpus, Importable, PublishedManager
from annotator.formats.builder_acts import Act


class GameActs(Importable):
    """The dialogue acts that a file gives one game's Builder messages. A key's latest row counts.

    They are kept as they came, because the game, its log and its graphs may each come later.
    """

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+")
    key = models.CharField(max_length=200, help_text="The game, as the file names it.")
    file = models.CharField(max_length=255)
    data = models.TextField(help_text="Each message's text and label, as JSON.")
    applied = models.TextField(
        blank=True, help_text="The game's version and imported graphs when they last took these."
    )

    objects: ClassVar[PublishedManager[Self]] = PublishedManager()

    class Meta:
        verbose_name_plural = "game acts"

    def __str__(self) -> str:
        return f"Dialogue acts of {self.key}"

    @property
    def acts(self) -> list[Act]:
        return msgspec.json.decode(self.data, type=list[Act])
