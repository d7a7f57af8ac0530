"""A chat model's entry in the list of models."""

import os
from typing import Any

from annotator.errors import UserError
from annotator.predictors import Run
from parser_worker.ml.entry import Model, resolve

NOT_SET_UP = (
    "No chat endpoint is set. "
    "Whoever runs Blocktalk sets BLOCKTALK_CHAT_URL and BLOCKTALK_CHAT_KEY."
)


class ChatModel(Model):
    """Its class takes the `Run`, whose settings are a `Chat`."""

    metered = True

    @property
    def unavailable(self) -> str:
        return "" if os.environ.get("BLOCKTALK_CHAT_URL") else NOT_SET_UP

    def _make(self, run: Run) -> Any:
        if run.settings is None:
            raise UserError("A chat model needs its settings. Give the system the source “chat”.")
        return resolve(self.factory)(run)
