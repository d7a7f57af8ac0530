import json
from typing import Any, TypeVar

import msgspec
from django import forms
from msgspec.structs import asdict

from annotator.errors import UserError
from annotator.formats.decoding import parse_json
from annotator.predictors import MODELS
from annotator.site.forms import offer
from annotator.world.turns import Player
from evaluation.protocol.chat import BUILDER_TOKENS, LONGEST_PARAMETERS, MAX_TOKENS, Chat, Settings
from evaluation.protocol.chat_prompts import DEFAULT_PROMPT
from evaluation.protocol.design import System

T = TypeVar("T")


class SettingsForm(forms.Form):
    """How to ask a chat model, and with which prompt."""

    name = forms.CharField(label="System's name", max_length=100)
    endpoint = forms.ChoiceField(required=False)
    model = forms.CharField(label="Model, as the endpoint names it", max_length=200)
    temperature = forms.FloatField(min_value=0, max_value=2, required=False)
    max_tokens = forms.IntegerField(
        label="Most tokens in a reply", min_value=1, max_value=MAX_TOKENS, required=False
    )
    reasoning_tokens = forms.IntegerField(
        label="More for reasoning", min_value=0, max_value=MAX_TOKENS, required=False
    )
    parameters = forms.CharField(
        label="Further parameters (optional)",
        max_length=LONGEST_PARAMETERS,
        required=False,
        widget=forms.Textarea({"rows": 2, "spellcheck": "false"}),
        help_text='A JSON object that is added to each request, such as {"reasoning_effort": '
        '"low"}. The value null leaves a parameter out.',
    )
    prompt = forms.CharField(max_length=20_000, widget=forms.Textarea({"rows": 16}))
    scenario = forms.IntegerField(label="Scenario to try", min_value=1, required=False, initial=1)

    def __init__(self, data: Any, name: str, chat: Settings, scenario: int = 1) -> None:
        initial = asdict(chat) | {"name": name, "scenario": scenario}
        further = initial["parameters"]
        initial["parameters"] = json.dumps(further, ensure_ascii=False) if further else ""
        initial["endpoint"] = chat.endpoint.lower()
        super().__init__(data, initial=initial)
        names = MODELS.entries["chat"].endpoints or [""]
        offer(self, "endpoint", [(each, each or "the default one") for each in names])
        self.fields["endpoint"].required = "" not in names
        self.has_endpoints = list(names) != [""]

    def clean_parameters(self) -> dict[str, Any]:
        given = self.cleaned_data["parameters"]
        try:
            return parse_json(given, "This is not a JSON object", dict[str, Any]) if given else {}
        except UserError as error:
            raise forms.ValidationError(str(error)) from None

    def settings(self) -> dict[str, Any]:
        """A number that is left empty takes its default."""
        data = self.cleaned_data
        chat = {name: data[name] for name in Chat.__struct_fields__ if data[name] is not None}
        chat["prompt"] = chat["prompt"].replace("\r\n", "\n")
        return chat


def converted(given: dict[str, Any], shape: type[T]) -> T:
    try:
        return msgspec.convert(given, shape)
    except msgspec.ValidationError as error:
        raise UserError(f"{str(error).partition(' - at ')[0]}.") from None


class ChatForm(SettingsForm):
    def __init__(
        self,
        data: Any,
        name: str,
        chat: Chat | None,
        scenario: int = 1,
        usual: str = DEFAULT_PROMPT,
        role: Player = "architect",
    ) -> None:
        """`usual` is what an unedited prompt comes to for the study's games."""
        is_builder = role == "builder"
        chat = chat or (
            Chat("", max_tokens=BUILDER_TOKENS, prompt=usual) if is_builder else Chat("")
        )
        super().__init__(data, name, chat, scenario)
        self._usual = None if is_builder else usual  # a Builder's is stored as it reads
        if chat.prompt == DEFAULT_PROMPT:
            self.initial["prompt"] = usual

    def system(self) -> System:
        chat = self.settings()
        if chat["prompt"] == self._usual:
            chat["prompt"] = DEFAULT_PROMPT
        return converted(
            {"name": self.cleaned_data["name"], "source": "chat", "chat": chat}, System
        )
