"""Sets a campaign's profile questions, so that stored answers keep their meaning.

A question keeps its key and a choice its value, however they are reworded. What is removed goes to
`Campaign.former_questions`, so that nothing else can take its key or its value.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import count
from typing import Any

from django.db import transaction
from django.utils.text import slugify

from accounts.models import User
from collector.campaigns import audit_log, quotas
from collector.campaigns.choices import ChoiceFinder, folded, read_choices, refuse_problems
from collector.campaigns.configuration import lock_and_reload
from collector.campaigns.models import Campaign
from collector.campaigns.questions import Choice, Question, choices_ever, stored_answer
from collector.core.refusals import Refusal
from qc.files.text import one_line

MOST_QUESTIONS, MOST_CHOICES, LONGEST, LONGEST_KEY = 30, 2_000, 200, 40
MOST_LOGGED, MOST_COMPARED = 12, 100
KEY = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
# A label that loses nothing but its capitals and spaces in a slug, unlike "A+" or "पुणे".
PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9 .,'()&/]*(-[A-Za-z0-9 .,'()&/]+)*")
# These head other columns in the sheets of quotas and of stimuli.
RESERVED_KEYS = {"gender", "age_band", "language", "speakers", "hours"}
RESERVED_KEYS |= {"question", "sentence", "text", "kind", "picture", "audio", "category"}
QUESTION_FIELDS = ("key", "label", "labels", "required", "depends_on", "choices", "sheet")
CHOICE_FIELDS = ("value", "label", "labels", "parent")
Given = Mapping[str, Any]


@transaction.atomic
def set_questions(campaign: Campaign, user: User | None, given: Sequence[Given]) -> list[str]:
    """Make these the campaign's questions, and return what changed, in words.

    Each has some of `QUESTION_FIELDS`. A choice is a label, or has some of `CHOICE_FIELDS`; `sheet`
    is a file's name and bytes, in place of them. Without a key or a value, a label that is already
    there keeps its own. `campaign.questions` is itself such a list.
    """
    lock_and_reload(campaign)
    built = build(campaign, given)
    if built == campaign.questions:
        return []
    changes = list(_changes(campaign.questions, built)) or ["rearranged them"]
    lapsed_before = quotas.lapsed(campaign)
    campaign.former_questions = _former(campaign, built)
    campaign.questions = built
    if lapsed := len(quotas.lapsed(campaign) - lapsed_before):
        changes.insert(0, f"quotas that name a removed choice no longer apply ({lapsed:,})")
    campaign.save(update_fields=["questions", "former_questions"])
    more = [f"{len(changes) - MOST_LOGGED:,} more"] if len(changes) > MOST_LOGGED else []
    summary = f"Changed the profile questions: {'; '.join(changes[:MOST_LOGGED] + more)}"
    audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, summary)
    return changes


def build(campaign: Campaign, given: Sequence[Given]) -> list[Question]:
    """Return the questions as they would be stored, or refuse them."""
    if not isinstance(given, list | tuple) or len(given) > MOST_QUESTIONS:
        raise Refusal("invalid", f"Give a list of at most {MOST_QUESTIONS} profile questions.")
    builder = _Builder(campaign)
    built: list[Question] = []
    for each in given:
        built.append(builder.question(each, built))
    builder.refuse_changed_keys(built)
    sources = {question["key"]: dict(each) for question, each in zip(built, given, strict=True)}
    for question in reversed(built):  # A sheet of districts also lists their states.
        parent = sources.get(question.get("depends_on", ""))
        if parent is not None and not (parent.get("choices") or parent.get("sheet")):
            parent["sheet"] = sources[question["key"]].get("sheet")
    for question in built:
        question["choices"] = builder.choices(question, sources[question["key"]], built)
    return built


def key_from(label: str) -> str:
    """Return the key that a label suggests, or "" if it suggests none that would mean anything."""
    key = re.sub(r"[-_]+", "_", slugify(label))[:LONGEST_KEY].strip("_")
    is_latin = all(letter < "\u0250" for letter in label if letter.isalpha())
    return key if is_latin and KEY.fullmatch(key) else ""


class _Builder:
    """Checks given questions against those that a campaign has, and has had."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.languages = list(campaign.languages.all())
        self.current = {each["key"]: each for each in campaign.questions}
        former = (each for each in campaign.former_questions if each["key"] not in self.current)
        self.removed = {each["key"]: each for each in former}
        # Labels in a language that has since been removed may stay.
        self.codes = {each.code for each in self.languages} | {
            code for item in _labelled(campaign.questions) for code in item.get("labels", {})
        }

    def question(self, given: Given, earlier: list[Question]) -> Question:
        """Return a question with no choices yet."""
        _require_fields(given, QUESTION_FIELDS, "A profile question")
        key = _text(given.get("key", ""), "A question's key")
        label = _text(given.get("label", ""), "A question's label")
        known = self.current.get(key) or self.removed.get(key)
        label = label or (known["label"] if known else key.replace("_", " ").capitalize())
        if not label:
            raise Refusal("invalid", "A profile question needs a label.")
        key = self._checked_key(key, label) if key else self._key_for(label)
        if twin := next((each for each in earlier if each["key"] == key), None):
            message = f"“{twin['label']}” and “{label}” both have the key {key}. Give one another."
            raise Refusal("invalid", message)
        if not isinstance(required := given.get("required", False), bool):
            raise Refusal("invalid", f"“{label}”: required is either true or false.")
        question: Question = {"key": key, "label": label, "required": required, "choices": []}
        if parent := _text(given.get("depends_on") or "", f"“{label}”: depends_on"):
            if parent not in (each["key"] for each in earlier):
                cause = f"“{label}” depends on {parent}, but no question above it has that key."
                raise Refusal("invalid", cause)
            question["depends_on"] = parent
        return question | self._labels(given, f"“{label}”")

    def refuse_changed_keys(self, built: list[Question]) -> None:
        """Refuse a question that would leave its answers behind under another key."""
        keys = {each["key"] for each in built}
        new = {folded(each["label"]) for each in built if each["key"] not in self.current}
        for key, old in self.current.items():
            if key not in keys and folded(old["label"]) in new and self._in_use(key):
                cause = f"“{old['label']}” must keep the key {key}, which is in use."
                raise Refusal("invalid", cause)

    def choices(self, question: Question, source: Given, built: list[Question]) -> list[Choice]:
        above = _above(question, built)
        if above and not above[0]["choices"]:
            cause = f"“{question['label']}” depends on “{above[0]['label']}”, which has no choices."
            raise Refusal("invalid", cause)
        finder = ChoiceFinder(reversed(above))
        found: dict[tuple[str, str], Choice] = {}
        problems = []
        for listed in self._listed(question, source, built):
            try:
                choice = self._choice(listed, above, finder)
                first = found.setdefault(_identity(choice), choice)
                _add_to(first, choice)
            except Refusal as refusal:
                problems.append(f"{listed['where']}: {refusal}")
        refuse_problems(problems)
        if len(found) > MOST_CHOICES:
            cause = f"“{question['label']}” has more than {MOST_CHOICES:,} choices."
            raise Refusal("invalid", cause)
        if above and not found:
            raise Refusal("invalid", f"“{question['label']}” needs choices, to depend on another.")
        self._give_values(question, list(found.values()))
        return list(found.values())

    def _checked_key(self, key: str, label: str) -> str:
        if key in self.current:
            return key
        if old := self.removed.get(key):
            if folded(old["label"]) != folded(label) and self._in_use(key):
                cause = f"The key {key} holds the answers to “{old['label']}”, which was removed. "
                advice = f"Give “{label}” another key, or bring that question back by its label."
                raise Refusal("invalid", cause + advice)
        elif not KEY.fullmatch(key) or len(key) > LONGEST_KEY:
            advice = f"Use up to {LONGEST_KEY} small Latin letters, digits and _, as in home_state."
            raise Refusal("invalid", f"“{key}” cannot be a key. {advice}")
        elif key in RESERVED_KEYS:
            advice = f"Give “{label}” another, such as own_{key}."
            raise Refusal("invalid", f"Batao itself uses the key {key}. {advice}")
        return key

    def _key_for(self, label: str) -> str:
        known = self.current | self.removed
        if same := [key for key, each in known.items() if folded(each["label"]) == folded(label)]:
            return same[0]
        key = key_from(label)
        if not key or key in known:
            cause = f"“{label}” needs a key of its own, which names it in sheets and releases."
            raise Refusal("invalid", f"{cause} Give a word or two in Latin letters, as in village.")
        return self._checked_key(key, label)

    def _labels(self, given: Given, owner: str) -> dict[str, dict[str, str]]:
        """Return `{"labels": ...}` for those that are filled in, or nothing."""
        if not isinstance(labels := given.get("labels") or {}, Mapping):
            raise Refusal("invalid", f"{owner}: give labels by language code.")
        if unknown := sorted(labels.keys() - self.codes):
            codes = ", ".join(each.code for each in self.languages)
            cause = f"{owner} has a label in “{unknown[0]}”, but the campaign has only {codes}."
            raise Refusal("invalid", cause)
        texts = {code: _text(label, f"{owner}: a label") for code, label in labels.items()}
        filled = {code: text for code, text in texts.items() if text}
        return {"labels": filled} if filled else {}

    def _listed(self, question: Question, source: Given, built: list[Question]) -> list[Given]:
        """Return the choices as they were given, each with `where` it is and the `cells` above."""
        listed, name = source.get("choices") or [], f"“{question['label']}”"
        if not isinstance(listed, list | tuple):
            raise Refusal("invalid", f"{name}: give the choices as a list.")
        if listed and source.get("sheet"):
            raise Refusal("invalid", f"{name} has both choices and a sheet. Keep one.")
        if sheet := source.get("sheet"):
            below = [each for each in built if question in _above(each, built)]
            return [*read_choices(sheet, question, _above(question, built), below, self.languages)]
        found: list[Given] = []
        for number, each in enumerate(listed, 1):
            where = f"{name}, choice {number}"
            choice = each if isinstance(each, Mapping) else {"label": each}
            _require_fields(choice, CHOICE_FIELDS, where)
            parent = _text(choice.get("parent") or "", f"{where}: the parent")
            if parent and "depends_on" not in question:
                raise Refusal("invalid", f"{where} has a parent, but the question no depends_on.")
            cells = {question["depends_on"]: parent} if parent else {}
            found.append({**choice, "where": where, "cells": cells})
        return found

    def _choice(self, given: Given, above: list[Question], finder: ChoiceFinder) -> Choice:
        value = _text(given.get("value", ""), "The value")
        if not (label := _text(given.get("label", ""), "The label") or value):
            raise Refusal("invalid", "It needs a label.")
        choice = {"value": value, "label": label}
        if above:
            if not (parent := finder.answers(given["cells"]).get(above[0]["key"])):
                raise Refusal("invalid", f"Say which {above[0]['key']} “{label}” belongs to.")
            choice["parent"] = parent
        return choice | self._labels(given, f"“{label}”")

    def _give_values(self, question: Question, choices: list[Choice]) -> None:
        """Give each choice that has no value the one that it had before, or else a new one."""
        earlier = choices_ever(self.campaign, question["key"])
        stated = Counter(choice["value"] for choice in choices if choice["value"])
        if twice := [value for value, uses in stated.items() if uses > 1]:
            cause = f"Two choices of “{question['label']}” have the value {twice[0]}."
            raise Refusal("invalid", cause)
        as_stored = {one_line(value): value for value in earlier}
        for choice in choices:
            choice["value"] = as_stored.get(choice["value"], choice["value"])
        used = {choice["value"] for choice in choices}
        # First under the same parent. Then by label alone, for one that has moved or gained one.
        # One that was removed earlier has not moved: this is its namesake in another state.
        offered = self.current.get(question["key"], question)["choices"]
        present = {it["value"] for it in offered}
        movable = {key: it for key, it in earlier.items() if key in present or "parent" not in it}
        for name_of, among in ((_identity, earlier), (_label_of, movable)):
            free = {name_of(it): value for value, it in among.items() if value not in used}
            uses = Counter(map(name_of, choices))
            for choice in choices:
                if not choice["value"] and uses[name_of(choice)] == 1:
                    choice["value"] = free.get(name_of(choice), "")
                    used.add(choice["value"])
        new = [choice for choice in choices if not choice["value"]]
        namesakes = Counter(folded(choice["label"]) for choice in choices)
        taken = {folded(value) for value in (*earlier, *used)}
        for choice in new:
            values = _values_for(choice, namesakes[folded(choice["label"])] > 1)
            choice["value"] = next(value for value in values if folded(value) not in taken)
            taken.add(folded(choice["value"]))
        self._refuse_respelling(question, [it for it in offered if it["value"] not in used], new)

    def _refuse_respelling(self, question: Question, gone: list[Choice], new: list[Choice]) -> None:
        """Ask, where a choice in use goes and a like one comes: "East" is no typo for "West"."""
        if not (gone and new):
            return
        in_use, problems = self._in_use(question["key"]), []
        for old in [choice for choice in gone if choice["value"] in in_use][:MOST_COMPARED]:
            beside = {
                folded(it["label"]): it for it in new if _identity(it)[0] == _identity(old)[0]
            }
            for like in map(beside.__getitem__, get_close_matches(folded(old["label"]), beside, 1)):
                problems.append(
                    f"Is “{like['label']}” a new spelling of “{old['label']}”, which is in use? "
                    f"If so, give it the value {old['value']}. If it is another "
                    f"choice, give it the value {like['value']}."
                )
        refuse_problems(problems)

    def _in_use(self, key: str) -> set[str]:
        """Return the values that speakers have answered with, or that quotas or stimuli name."""
        audiences = self.campaign.audiences.filter(pk__in=self.campaign.pool.values("audience"))
        limits = (it.get(key) for each in audiences for it in each.groups)
        stored = (
            value
            for rows in (self.campaign.speakers, self.campaign.quotas)
            for value in rows.order_by().values_list(stored_answer(key), flat=True).distinct()
        )
        return {value for value in (*stored, *limits) if value}


def rename_language(campaign: Campaign, old: str, new: str) -> None:
    """Move labels to a language's corrected code. Call it under the campaign's lock."""
    for item in _labelled([*campaign.questions, *campaign.former_questions]):
        if old in item.get("labels", {}):
            item["labels"][new] = item["labels"].pop(old)
    campaign.save(update_fields=["questions", "former_questions"])


def _labelled(questions: list[Question]) -> list[Question | Choice]:
    return [item for question in questions for item in (question, *question["choices"])]


def _above(question: Question, built: list[Question]) -> list[Question]:
    """Return the questions that one depends on, nearest first."""
    parent = next((each for each in built if each["key"] == question.get("depends_on")), None)
    return [parent, *_above(parent, built)] if parent else []


def _identity(choice: Choice) -> tuple[str, str]:
    return choice.get("parent", ""), folded(choice["label"])


def _label_of(choice: Choice) -> tuple[str, str]:
    return "", folded(choice["label"])


def _add_to(first: Choice, again: Choice) -> None:
    """Take what a repeated choice adds, and refuse what it contradicts."""
    first["value"] = first["value"] or again["value"]
    labels = again.get("labels", {}) | first.get("labels", {})
    if again["value"] not in ("", first["value"]) or labels | again.get("labels", {}) != labels:
        raise Refusal("invalid", f"“{again['label']}” is listed above with another value or label.")
    if labels:
        first["labels"] = labels


def _values_for(choice: Choice, has_namesake: bool) -> Iterator[str]:
    """Yield values for a new choice, best first."""
    label = choice["label"][:90].strip()
    stem = slugify(label.replace("/", " ")) if PLAIN.fullmatch(label) else label
    if has_namesake:
        stem = f"{stem}-{choice['parent'][:90]}"
    yield stem
    yield from (f"{stem}-{number}" for number in count(2))


def _require_fields(given: Any, allowed: Sequence[str], owner: str) -> None:
    if not isinstance(given, Mapping):
        raise Refusal("invalid", f"{owner} is a table of {', '.join(allowed)}.")
    if unknown := sorted(given.keys() - set(allowed)):
        raise Refusal("invalid", f"{owner} has no “{unknown[0][:60]}”. Use {', '.join(allowed)}.")


def _text(given: Any, what: str) -> str:
    if type(given) not in (str, int):
        raise Refusal("invalid", f"{what} must be text.")
    if len(text := one_line(str(given))) > LONGEST:
        raise Refusal("invalid", f"{what} can be at most {LONGEST} characters.")
    return text


def _former(campaign: Campaign, built: list[Question]) -> list[Question]:
    """Return the removed questions, and the removed choices that someone may have picked."""
    kept = {each["key"]: {choice["value"] for choice in each["choices"]} for each in built}
    has_speakers, former = campaign.speakers.exists(), []
    for key, last in {
        it["key"]: it for it in campaign.former_questions + campaign.questions
    }.items():
        ever = choices_ever(campaign, key) if has_speakers else {}
        gone = [choice for value, choice in ever.items() if value not in kept.get(key, ())]
        if gone or key not in kept:
            former.append(last | {"choices": gone})
    return former


def _changes(before: list[Question], after: list[Question]) -> Iterator[str]:
    old, new = ({each["key"]: each for each in questions} for questions in (before, after))
    yield from (f"removed “{each['label']}” ({key})" for key, each in old.items() if key not in new)
    for key, question in new.items():
        if not (was := old.get(key)):
            yield f"added “{question['label']}” ({key})"
            continue
        if was["label"] != question["label"]:
            yield f"reworded “{was['label']}” to “{question['label']}”"
        if was["required"] != question["required"]:
            yield f"made {key} {'required' if question['required'] else 'optional'}"
        if was.get("depends_on") != question.get("depends_on"):
            yield f"{key} depends on {question.get('depends_on', 'nothing')}"
        if was.get("labels") != question.get("labels"):
            yield f"changed the translations of {key}"
        yield from (f"{key}: {change}" for change in _choice_changes(was, question))


def _choice_changes(before: Question, after: Question) -> Iterator[str]:
    old, new = ({it["value"]: it for it in question["choices"]} for question in (before, after))
    yield from (f"removed “{it['label']}”" for value, it in old.items() if value not in new)
    for value, choice in new.items():
        if value not in old:
            yield f"added “{choice['label']}”"
        elif old[value]["label"] != choice["label"]:
            yield f"reworded “{old[value]['label']}” to “{choice['label']}”"
        elif old[value] != choice:
            yield f"changed the translations or the parent of “{choice['label']}”"
