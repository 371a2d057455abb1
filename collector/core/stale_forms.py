"""Refuses a form if what it edits has changed since its page was shown."""

import json
from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.serializers.json import DjangoJSONEncoder
from django.http import QueryDict

from collector.core.differences import added_and_removed, quote

SEEN = "seen"


class GuardedForm(forms.Form):
    """A form that carries, in a hidden field, the values that its page showed.

    If they are out of date, it is invalid and says what changed. It then keeps what was typed and
    takes the newer value of every other field, and can be sent again. `watching` maps a label to
    any other value that the page showed. Validate and save under one lock.
    """

    def __init__(
        self,
        data: QueryDict | None = None,
        *args: Any,
        watching: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(None if data is None else data.copy(), *args, **options)
        current = {name: self.initial[name] for name in self.fields if name in self.initial}
        shown = json.dumps(
            current | dict(watching or {}), cls=DjangoJSONEncoder, ensure_ascii=False
        )
        # With no id, since a page may have it in several forms.
        hidden = forms.HiddenInput({"id": False})
        self.fields[SEEN] = forms.Field(required=False, initial=shown, widget=hidden)
        now = json.loads(shown)
        self.seen = now | _read(self.data.get(SEEN, ""))
        self.changes = {name: value for name, value in now.items() if value != self.seen[name]}
        if isinstance(self.data, QueryDict):
            self.data[SEEN] = shown
            for name in self.changes.keys() & self.fields.keys():
                if not self._was_edited(name):
                    self.data.setlist(name, _as_sent(now[name]))

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound:
            self.cleaned_data.pop(SEEN, None)
        if self.changes:
            news = " ".join(self._describe(name) for name in self.changes)
            message = "Nothing was done, as this page was out of date. %s Check it, and try again."
            self.add_error(None, message % news)

    def warn_of_replacing(self, label: str) -> None:
        """Say that a watched list, which has changed, is shown as it was typed and not merged."""
        if label in self.changes:
            self.add_error(
                None, f"Saving again replaces those {label.lower()} with the ones below."
            )

    def _was_edited(self, name: str) -> bool:
        field = self.fields[name]
        try:
            return field.has_changed(field.to_python(self.seen[name]), self[name].data)
        except forms.ValidationError:
            return True

    def _describe(self, name: str) -> str:
        label = self[name].label if name in self.fields else name
        before, now = self.seen[name], self.changes[name]
        names = dict(getattr(self.fields.get(name), "choices", ()))
        moves = added_and_removed(before, now, names)
        return f"{label}: {moves or f'now {quote(now)}, was {quote(before)}'}."


def _read(seen: str) -> dict[str, Any]:
    """A script that sends no such field has seen nothing, and so nothing that is out of date."""
    try:
        return dict(json.loads(seen))
    except (ValueError, TypeError, RecursionError):
        return {}


def _as_sent(value: Any) -> list[str]:
    """Return what a browser sends for a field with this value."""
    if value is None or value is False:
        return []
    return list(map(str, value)) if isinstance(value, list) else [str(value)]
