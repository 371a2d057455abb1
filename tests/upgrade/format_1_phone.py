"""Adds a shared phone to a filled installation, and prints as JSON its code and its speakers.

This runs only on released code, as format_1.py does.
"""

import json
import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "collector.settings"
django.setup()

# ruff: disable[E402, I001]
from rest_framework.test import APIClient

from accounts.models import User
from tests.making import PASSWORD, App, make_campaign

# ruff: enable[E402, I001]

campaign, phone = make_campaign("family"), APIClient(SERVER_NAME="localhost")
first, second, adopted = (App(campaign, phone, name=name) for name in ("A", "B", "C"))
code = phone.post("/api/v1/recovery-code").json()["code"]

account = APIClient(SERVER_NAME="localhost")
account.force_login(User.objects.create_user("c@example.org", PASSWORD))
answers = {"guest_token": first.token, "answers": [{"speaker": adopted.id, "whose": "me"}]}
assert account.post("/api/v1/adopt", answers, format="json").status_code == 204
print(json.dumps({"code": code, "token": first.token, "second": second.id}))
