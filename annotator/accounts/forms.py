from typing import Any

from django import forms
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm, UserCreationForm

from annotator.accounts.models import Role, User


def _word_passwords(first: forms.Field, second: forms.Field) -> None:
    first.help_text = "At least 8 characters, and not a common password."
    second.label = "Password again"
    second.help_text = ""


class JoinForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = "Letters, digits and @ . + - _ with no spaces."
        _word_passwords(self.fields["password1"], self.fields["password2"])


class NewPasswordForm(SetPasswordForm):  # type: ignore[type-arg]  # generic in the stubs alone
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _word_passwords(self.fields["new_password1"], self.fields["new_password2"])


class ChangePasswordForm(PasswordChangeForm):
    revoke_tokens = forms.BooleanField(
        required=False,
        label="Also revoke my API tokens",
        help_text="Tick this if someone else may have had your password. "
        "Scripts then need new tokens.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["old_password"].widget.attrs.pop("autofocus")  # most people come for a token
        self.order_fields(["old_password", "new_password1", "new_password2"])
        if not self.user.tokens.exists():
            del self.fields["revoke_tokens"]
        _word_passwords(self.fields["new_password1"], self.fields["new_password2"])


class InviteForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    count = forms.IntegerField(label="How many people", min_value=1, max_value=200, initial=1)


class NameForm(forms.Form):
    name = forms.CharField(max_length=100)
