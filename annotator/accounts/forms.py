from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from annotator.accounts.models import Role, User


class JoinForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = "Letters, digits and @ . + - _ with no spaces."
        self.fields["password1"].help_text = "At least 8 characters, and not a common password."
        self.fields["password2"].label, self.fields["password2"].help_text = "Password again", ""


class InviteForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    count = forms.IntegerField(label="How many people", min_value=1, max_value=200, initial=1)


class NameForm(forms.Form):
    name = forms.CharField(max_length=100)
