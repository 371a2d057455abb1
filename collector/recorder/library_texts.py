"""Names the texts of Django, DRF and allauth that a speaker can meet, for `make messages`.

Those libraries lack them in Hindi and Bengali, or misspell them, and Batao's catalogues win over
theirs. Nothing imports this module.
"""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext_lazy, pgettext_lazy

DJANGO = [
    _("English"),
    _("September"),
    _("November"),
    _("December"),
    _("This field is required."),
    _("Enter a valid email address."),
    _("Null characters are not allowed."),
    ngettext_lazy(
        "Ensure this value has at most %(limit_value)d character (it has %(show_value)d).",
        "Ensure this value has at most %(limit_value)d characters (it has %(show_value)d).",
    ),
    _("This password is too common."),
    _("This password is entirely numeric."),
    ngettext_lazy(
        "This password is too short. It must contain at least %d character.",
        "This password is too short. It must contain at least %d characters.",
    ),
]
ALLAUTH = [
    _("This account is currently inactive."),
    _("Incorrect password."),
    _("Please type your current password."),
    _("The password reset token was invalid."),
    _("Invalid token."),
    _("Be patient, you are sending too many requests."),
]
REST_FRAMEWORK = [
    _("Authentication credentials were not provided."),
    _("You do not have permission to perform this action."),
    _("Not found."),
    _("This field may not be blank."),
    _("This field may not be null."),
    _("Not a valid string."),
    _("Must be a valid boolean."),
    _("Must be a valid UUID."),
    _("A valid integer is required."),
    _("Ensure this field has no more than {max_length} characters."),
    _("Ensure this field has at least {min_length} characters."),
    _("Ensure this value is less than or equal to {max_value}."),
    _("Ensure this value is greater than or equal to {min_value}."),
    _('"{input}" is not a valid choice.'),
    _("No file was submitted."),
    _("The submitted file is empty."),
]
# An error of the API names its field. These are the ones that a speaker fills in or records.
FIELDS = [
    pgettext_lazy("field", "name"),
    pgettext_lazy("field", "birth_year"),
    pgettext_lazy("field", "birth_month"),
    pgettext_lazy("field", "gender"),
    pgettext_lazy("field", "answers"),
    pgettext_lazy("field", "invite"),
    pgettext_lazy("field", "code"),
    pgettext_lazy("field", "audio"),
    pgettext_lazy("field", "method"),
    pgettext_lazy("field", "holder"),
    pgettext_lazy("field", "number"),
    pgettext_lazy("field", "old_number"),
    pgettext_lazy("field", "provider"),
]
