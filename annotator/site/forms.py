"""What the pages' and the API's forms share."""

from typing import Any, TypeVar

import msgspec
from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict

from annotator.errors import UserError
from annotator.refusals import cause_and_path

T = TypeVar("T")


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def posted(request: HttpRequest) -> QueryDict | None:
    """What to bind a form to."""
    return request.POST if request.method == "POST" else None


def offer(form: forms.Form, name: str, choices: list[tuple[str, str]]) -> None:
    field = form.fields[name]
    assert isinstance(field, forms.ChoiceField)
    field.choices = choices


def cleaned(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise UserError(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data


def from_fields(fields: QueryDict, shape: type[T], **more: object) -> T:
    """A query or a form, checked as an API body would be. An empty field is one that is not set."""
    names = shape.__struct_fields__  # type: ignore[attr-defined]  # every shape is a Struct
    given = {name: value for name, value in fields.dict().items() if value and name in names}
    try:
        return msgspec.convert(given | more, shape, strict=False)
    except msgspec.ValidationError as error:
        cause, path = cause_and_path(error)
        place = f", at {path}" if path else ""
        raise UserError(f"This request cannot be read{place}: {cause}.") from None
