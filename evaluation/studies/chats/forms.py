import json
from typing import Any

import msgspec
from django import forms
from msgspec.structs import asdict

from annotator.errors import UserError
from annotator.formats.decoding import parse_json
from annotator.predictors import MODELS
from annotator.site.forms import offer
from evaluation.protocol.chat import DEFAULT_PROMPT, LONGEST_PARAMETERS, MAX_TOKENS, Chat
from evaluation.protocol.design import System


class ChatForm(forms.Form):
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

    def __init__(
        self,
        data: Any,
        name: str,
        chat: Chat | None,
        scenario: int = 1,
        usual: str = DEFAULT_PROMPT,
    ) -> None:
        """`usual` is what an unedited prompt comes to for the study's games."""
        initial = asdict(chat or Chat(model="")) | {"name": name, "scenario": scenario}
        self._usual = usual
        if initial["prompt"] == DEFAULT_PROMPT:
            initial["prompt"] = usual
        further = initial["parameters"]
        initial["parameters"] = json.dumps(further, ensure_ascii=False) if further else ""
        initial["endpoint"] = chat.endpoint.lower() if chat else ""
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

    def system(self) -> System:
        """A number that is left empty takes its default."""
        data = self.cleaned_data
        chat = {name: data[name] for name in Chat.__struct_fields__ if data[name] is not None}
        chat["prompt"] = chat["prompt"].replace("\r\n", "\n")
        if chat["prompt"] == self._usual:
            chat["prompt"] = DEFAULT_PROMPT
        try:
            return msgspec.convert({"name": data["name"], "source": "chat", "chat": chat}, System)
        except msgspec.ValidationError as error:
            raise UserError(f"{str(error).partition(' - at ')[0]}.") from None
