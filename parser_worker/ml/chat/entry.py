"""A chat model's entry in the list of models."""

from typing import Any

from annotator.errors import UserError
from annotator.predictors import Run
from parser_worker.ml.chat.endpoints import NOT_SET_UP, endpoint_names
from parser_worker.ml.entry import Model, resolve


class ChatModel(Model):
    """Its class takes the `Run`, whose settings are a `Chat`."""

    metered = True

    @property
    def endpoints(self) -> list[str]:
        return endpoint_names()

    @property
    def unavailable(self) -> str:
        return "" if self.endpoints else NOT_SET_UP

    def _make(self, run: Run) -> Any:
        if run.settings is None:
            raise UserError("A chat model needs its settings. Give the system the source “chat”.")
        return resolve(self.factory)(run)
