"""Lists the default profile questions, with India's states and 22 scheduled languages."""

from typing import Any

from django.utils.text import slugify
from django.utils.translation import gettext_noop as _

# Stored in English and translated when shown.
# fmt: off
YEARS = [
    _("First year"), _("Second year"), _("Third year"), _("Fourth year"), _("Fifth year"),
    _("Postgraduate"), _("Not a student"),
]
STATES = [
    _("Andaman and Nicobar Islands"), _("Andhra Pradesh"), _("Arunachal Pradesh"), _("Assam"),
    _("Bihar"), _("Chandigarh"), _("Chhattisgarh"), _("Dadra and Nagar Haveli and Daman and Diu"),
    _("Delhi"), _("Goa"), _("Gujarat"), _("Haryana"), _("Himachal Pradesh"),
    _("Jammu and Kashmir"), _("Jharkhand"), _("Karnataka"), _("Kerala"), _("Ladakh"),
    _("Lakshadweep"), _("Madhya Pradesh"), _("Maharashtra"), _("Manipur"), _("Meghalaya"),
    _("Mizoram"), _("Nagaland"), _("Odisha"), _("Puducherry"), _("Punjab"), _("Rajasthan"),
    _("Sikkim"), _("Tamil Nadu"), _("Telangana"), _("Tripura"), _("Uttar Pradesh"),
    _("Uttarakhand"), _("West Bengal"), _("Outside India"),
]
LANGUAGES = [
    _("Assamese"), _("Bengali"), _("Bodo"), _("Dogri"), _("Gujarati"), _("Hindi"), _("Kannada"),
    _("Kashmiri"), _("Konkani"), _("Maithili"), _("Malayalam"), _("Manipuri"), _("Marathi"),
    _("Nepali"), _("Odia"), _("Punjabi"), _("Sanskrit"), _("Santali"), _("Sindhi"), _("Tamil"),
    _("Telugu"), _("Urdu"), _("Other"),
]
# fmt: on


def questions() -> list[dict[str, Any]]:
    return [
        {
            "key": key,
            "label": label,
            "required": True,
            "choices": [{"value": slugify(choice), "label": choice} for choice in choices],
        }
        for key, label, choices in [
            ("year_of_study", _("Year of study"), YEARS),
            ("home_state", _("Home state"), STATES),
            ("native_language", _("Native language"), LANGUAGES),
        ]
    ]
