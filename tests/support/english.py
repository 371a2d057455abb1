"""Finds the English in what a Hindi or Bengali speaker is shown."""

import re
from html.parser import HTMLParser

NAMES = "Batao Google Facebook Instagram Chrome Firefox Safari JavaScript"
CODES = "UPI ID IFSC PIN OTP MB CC BY A Z"
# The button that leads back to English is for those who read it.
ALLOWED = {*NAMES.split(), *CODES.split(), "English"}
ADDRESS_OR_CODE = re.compile(r"https\b\S*|http://\S+|\S*\w@\w\S*|[A-Z\d]{4}(-[A-Z\d]{4})+")
WORD = re.compile(r"\b[A-Za-z]+\b", re.ASCII)
SPOKEN_ATTRIBUTES = ("alt", "title", "placeholder", "aria-label")


def english_in(*texts):
    """A word with a digit in it is a code."""
    words = WORD.findall(ADDRESS_OR_CODE.sub("", " ".join(texts)))
    return sorted(set(words) - ALLOWED)


class Page(HTMLParser):
    """All that a page can show or read out, hidden screens and templates included."""

    def __init__(self, html):
        super().__init__()
        self.texts, self.checked_by_browser = [], []
        self._is_text = self._form_is_checked = True
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self._is_text = tag not in ("script", "style", "code")
        self.texts += [attributes.get(name) or "" for name in SPOKEN_ATTRIBUTES]
        if tag == "form":
            self._form_is_checked = "novalidate" not in attributes
        rules = {"required", "pattern", "minlength", "min", "max"} & attributes.keys()
        if self._form_is_checked and (rules or attributes.get("type") in ("email", "number")):
            self.checked_by_browser.append(attributes.get("name"))

    def handle_endtag(self, tag):
        self._is_text = True

    def handle_data(self, data):
        if self._is_text:
            self.texts.append(data)
