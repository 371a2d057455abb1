"""Rewords allauth's forms in Batao's words, which are translated with the other pages."""

from typing import Any

from allauth.account import forms as allauth
from django import forms
from django.utils.translation import gettext_lazy as _

WORDING = {
    "login": (_("E-mail address"), ""),
    "email": (_("E-mail address"), ""),
    "password": (_("Password"), ""),
    "password1": (_("Choose a password"), _("At least 8 characters, and hard to guess.")),
}
EMAIL_KEYBOARD = {"inputmode": "email", "autocapitalize": "none", "spellcheck": "false"}


class PlainWords(forms.Form):
    """A mixin that sets labels from WORDING, and asks for a new password only once.

    It leaves every check to the server: a browser words its own in the phone's language.
    """

    use_required_attribute = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields.pop("password2", None)
        for name, field in self.fields.items():
            field.label, field.help_text = WORDING[name]  # type: ignore[assignment]
            field.widget.attrs.pop("placeholder", None)
            field.widget.attrs["aria-required"] = "true"
            if isinstance(field, forms.EmailField):
                field.widget = forms.TextInput(field.widget.attrs | EMAIL_KEYBOARD)


class LoginForm(PlainWords, allauth.LoginForm):
    pass


class SignupForm(PlainWords, allauth.SignupForm):
    pass


class ResetPasswordForm(PlainWords, allauth.ResetPasswordForm):
    pass


class NewPasswordForm(PlainWords, allauth.ResetPasswordKeyForm):
    pass
