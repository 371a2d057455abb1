"""Lists the keys of a campaign's settings, and checks a document against them.

A key that the console has a field for takes that field's limits.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

from django import forms

from collector.campaigns import rate_settings
from collector.campaigns.mix import NAMES as MIX
from collector.campaigns.rule_table import RULES
from collector.console.consent_settings import ConsentForm
from collector.console.forms import BasicsForm, OpenForm, TargetsForm
from collector.console.language_settings import LanguageForm
from collector.core.refusals import Refusal
from qc.files.text import one_line

# A key's kind is a form's field, a type, a choice of types, or a table of further keys.
Table = dict[str, Any]
ANY_KEY = "*"
NUMBER = (int, float)
_BASICS, _TARGETS = BasicsForm.base_fields, TargetsForm.base_fields

# These hold the campaign's own fields, under their own names.
BASICS: Table = {
    **{key: _BASICS[key] for key in ("name", "minimum_age", "eligibility_question")},
    "instructions": _BASICS["instructions"],
    "invite_only": OpenForm.base_fields["invite_only"],
    "target_hours": _TARGETS["target_hours"],
}
REVIEW: Table = {
    key: _TARGETS[key] for key in ("spot_check_percent", "second_review_percent", "listen_percent")
}
CONSENT_FIELDS = {
    "text": "text",
    "contact": "contact",
    "ethics_reference": "ethics_reference",
    "retention_months": "retention_months",
    "licence": "release_licence",
    "voice_comparison": "allows_voice_comparison",
    "gender_check": "allows_gender_check",
    "transcription_server": "allows_transcription_server",
}
LANGUAGE_FIELDS = ("name", "eligibility_question", "instructions")
# It may be empty where every language has its own.
_CONSENT_TEXT = LanguageForm.base_fields["instructions"]
SOURCE: Table = {
    "path": str,
    "captions": str,
    "sample": forms.IntegerField(min_value=1),
    "kind": forms.ChoiceField(choices=[("question", ""), ("sentence", "")]),
    "language": str,
    "limits": {ANY_KEY: str},
}
SETTINGS: Table = {
    "slug": str,
    "state": str,
    "languages": list,
    **BASICS,
    "instructions_audio": str,
    "stimuli": list,
    "quotas": (str, list),
    "consent": {
        **{key: ConsentForm.base_fields[name] for key, name in CONSENT_FIELDS.items()},
        "text": _CONSENT_TEXT,
        "audio": str,
    },
    "language": {
        ANY_KEY: {
            **{key: LanguageForm.base_fields[key] for key in LANGUAGE_FIELDS},
            "instructions_audio": str,
            "recogniser": str,
            "consent": _CONSENT_TEXT,
            "consent_audio": str,
        }
    },
    "pay": dict(rate_settings.FIELDS),
    "mix": dict.fromkeys(MIX, NUMBER),
    "rules": dict.fromkeys(RULES, NUMBER),
    "review": REVIEW,
    "checks": {"off": list, "recogniser": str, "voice_model": str},
    "questions": list,
}
_IN_WORDS = {
    str: "text in quotes",
    bool: "true or false",
    int: "a number",
    float: "a number",
    list: "a list, in [ ]",
    dict: "a table",
}
_IN_JSON = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array"}


def cleaned(given: Any, table: Table, now: Mapping[str, Any], path: str = "") -> dict[str, Any]:
    """Return the given values as they would be stored. Refuse an unknown key or a bad value.

    A value that is the same as `now` passes as it is, even if today's limits would refuse it.
    """
    require(given, dict, path or "The settings")
    values = {}
    for key, value in given.items():
        where = f"{path}.{key[:60]}".lstrip(".")
        if (kind := table.get(key, table.get(ANY_KEY))) is None:
            raise Refusal("unknown_key", f"{one_line(where)}: {_advice(key, table)}")
        if isinstance(kind, dict):
            values[key] = cleaned(value, kind, now.get(key, {}), where)
            continue
        require(value, _types(kind), where)
        is_new = key not in now or value != now[key]
        values[key] = _by_field(kind, value, where) if is_new else now[key]
    return values


def require(value: Any, types: type | tuple[type, ...], where: str) -> None:
    """Refuse a value of another type. True is not a number."""
    types = types if isinstance(types, tuple) else (types,)
    if type(value) not in types:
        wanted = " or ".join(dict.fromkeys(_IN_WORDS[each] for each in types))
        raise Refusal("invalid", f"{where}: Give {wanted}, not {one_line(repr(value))[:60]}.")
    if isinstance(value, str) and "\0" in value:
        raise Refusal("invalid", f"{where}: It cannot hold a null character.")


@contextmanager
def naming(key: str) -> Iterator[None]:
    """Put the key in front of a refusal's sentence."""
    try:
        yield
    except Refusal as refusal:
        refusal.args = (f"{key}: {refusal}",)
        raise


def schema(kind: Any = SETTINGS) -> dict[str, Any]:
    """Describe a table, or one key, for OpenAPI."""
    if isinstance(kind, dict):
        if ANY_KEY in kind:
            return {"type": "object", "additionalProperties": schema(kind[ANY_KEY])}
        properties = {key: schema(each) for key, each in kind.items()}
        return {"type": "object", "properties": properties, "additionalProperties": False}
    types = [each for each in _types(kind) if each is not int or isinstance(kind, forms.Field)]
    if type(kind) is forms.IntegerField:
        types = [int]
    elif isinstance(kind, forms.DecimalField):
        types = [str, float]
    shapes: list[dict[str, Any]] = [
        {"type": _IN_JSON[it]} | ({"items": {}} if it is list else {}) for it in types
    ]
    return shapes[0] if len(shapes) == 1 else {"oneOf": shapes}


def _types(kind: Any) -> tuple[type, ...]:
    if isinstance(kind, forms.BooleanField):
        return (bool,)
    if isinstance(kind, forms.DecimalField):
        return (*NUMBER, str)  # The API gives sums as text.
    if isinstance(kind, forms.IntegerField):
        return NUMBER
    return (str,) if isinstance(kind, forms.Field) else kind if type(kind) is tuple else (kind,)


def _by_field(kind: Any, value: Any, where: str) -> Any:
    if not isinstance(kind, forms.Field):
        return value.strip() if isinstance(value, str) else value
    try:
        return kind.clean(value)
    except forms.ValidationError as error:
        cause = "It cannot be empty." if value in kind.empty_values else error.messages[0]
        raise Refusal("invalid", f"{where}: {cause}") from None


def _advice(key: str, table: Table) -> str:
    """Say what an unknown key may have been meant as."""
    word = key.strip().lower().replace("-", "_").replace(" ", "_")[:60]
    by_field = {name: own for own, name in CONSENT_FIELDS.items() if own in table}
    if word not in table and word not in by_field:
        if word in SETTINGS and not isinstance(SETTINGS[word], dict):
            return "There is no such key here. It belongs at the top, above the first [table]."
        for name, inner in SETTINGS.items():
            if isinstance(inner, dict) and word in inner:
                return f"There is no such key here. It belongs under [{name}]."
    if like := by_field.get(word) or "".join(get_close_matches(word, table, 1)):
        return f"There is no such key. Did you mean {like}?"
    return f"There is no such key. Use {', '.join(table)}."
