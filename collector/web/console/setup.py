"""The page behind the one-time link that `batao serve` prints."""

from django import forms
from django.contrib.auth import login
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import first_coordinator
from accounts.models import User


class NewAccountForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=120)
    email = forms.EmailField(label="E-mail", max_length=254, help_text="You sign in with this.")
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[validate_password],
        help_text="At least 8 characters.",
    )

    def clean_email(self) -> str:
        email = self.cleaned_data["email"].lower()
        if User.objects.filter(email=email).exists():
            raise forms.ValidationError("An account already has this address.")
        return email


def setup(request: HttpRequest, key: str) -> HttpResponse:
    if not first_coordinator.key_is_valid(key):
        spent = {"heading": "This link no longer works", "text": "It can be used only once."}
        return render(request, "message.html", spent, status=404)
    form = NewAccountForm(request.POST or None)
    if form.is_valid() and (user := first_coordinator.create(key, **form.cleaned_data)):
        login(request, user)
        return redirect("console")
    return render(request, "console/setup.html", {"form": form})
