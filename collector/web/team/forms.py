from django import forms

from collector.campaigns.models import Role

ROLES = list(reversed(Role.Kind.choices))


class InviteForm(forms.Form):
    name = forms.CharField(label="Name", max_length=120, widget=forms.TextInput({"dir": "auto"}))
    role = forms.ChoiceField(label="Role", choices=ROLES)
    email = forms.CharField(label="E-mail (optional)", required=False, widget=forms.EmailInput)
    phone = forms.CharField(label="Phone (optional)", required=False, widget=forms.TelInput)


class SheetForm(forms.Form):
    sheet = forms.FileField(
        label="Sheet",
        help_text="CSV or xlsx, such as a Google Forms export. It needs a name column, and can "
        "have e-mail, phone and role columns. Nobody is invited twice.",
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
    )
    default_role = forms.ChoiceField(label="Where the sheet does not say, invite as", choices=ROLES)
