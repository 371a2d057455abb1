"""Defines the forms for payment details, settlements and naming a payee."""

from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from collector.core.api import MAX_ID
from collector.core.refusals import Refusal
from collector.payouts import detail_changes, details
from collector.payouts.detail_formats import BadDetails
from collector.payouts.models import Details
from collector.payouts.payees import Payee

Method = Details.Method
# For each method: the label of its number, and the keyboard that a phone shows.
NUMBER_FIELDS = {
    Method.UPI: (_("UPI ID"), "email"),
    Method.MOBILE: (_("Mobile number"), "tel"),
    Method.BANK: (_("Account number"), "text"),
}


class DetailsForm(forms.Form):
    """Payment details. It asks only what the chosen method needs, with no script.

    On the payee's `own` page, it also asks for the old number of details that work.
    """

    holder = forms.CharField(label=_("Name on the account"), max_length=120)
    number = forms.CharField(max_length=120)
    provider = forms.CharField(max_length=40)
    old_number = forms.CharField(
        label=_("Your old UPI ID or number"),
        help_text=_(
            "If you do not know it, leave it empty. Your pay then waits for the organiser."
        ),
        max_length=120,
        required=False,
    )

    def __init__(self, request: HttpRequest, payee: Payee, *, own: bool, **options: Any) -> None:
        super().__init__(**options)
        self.payee, self.methods = payee, Method.choices
        in_india, given = payee.campaign.currency == "INR", details.current(payee)
        usual = given.method if given else Method.UPI if in_india else Method.MOBILE
        asked = request.GET.get("method")
        self.method = Method(asked if asked in Method.values else usual)
        self.store = detail_changes.give_own if own else details.set_details
        for field in self.fields.values():  # Or the browser offers them to the next person.
            field.widget.attrs.update(autocomplete="off")
        self.fields["old_number"].widget.attrs.update(autocapitalize="none")
        if not (own and given and not given.failed):
            del self.fields["old_number"]
        if in_india:
            self.fields["holder"].help_text = _("In English letters, as the bank has it.")
            self.fields["holder"].widget.attrs.update(lang="en")
        number, provider = self.fields["number"], self.fields["provider"]
        number.label, keyboard = NUMBER_FIELDS[self.method]
        number.widget.attrs.update(inputmode=keyboard, autocapitalize="none")
        if self.method == Method.UPI:
            del self.fields["provider"]
        elif self.method == Method.MOBILE:
            provider.label = _("Mobile money service")
        else:
            provider.label = "IFSC" if in_india else _("Bank or branch code")
            provider.required = in_india

    def save(self, user: User | None) -> Details | None:
        """Store the details and return them, or add the refusal to the form's errors."""
        if self.is_valid():
            try:
                return self.store(self.payee, self.method, user=user, **self.cleaned_data)
            except BadDetails as bad:
                self.add_error(bad.field if bad.field in self.fields else None, str(bad))
            except Refusal as refusal:
                self.add_error(None, str(refusal))
        return None


class SettlingForm(forms.Form):
    """How to settle with all who fell short."""

    least_s = forms.IntegerField(label="Least credited seconds", min_value=0, initial=0)
    each = forms.DecimalField(
        label="Sum for each",
        help_text="Leave it empty to settle pro rata.",
        required=False,
        min_value=0,
        max_digits=14,
        decimal_places=2,
    )


class SettlementForm(forms.Form):
    """One speaker's settlement."""

    amount = forms.DecimalField(label="The least that they get", max_digits=14, decimal_places=2)


class ChangeDecisionForm(forms.Form):
    change = forms.IntegerField(min_value=1, max_value=MAX_ID)
    accept = forms.BooleanField(required=False)


class PayeeForm(forms.Form):
    speaker = forms.UUIDField(required=False)
    team = forms.IntegerField(required=False)
    staff = forms.IntegerField(required=False)
