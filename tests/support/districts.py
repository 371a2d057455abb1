"""A campaign in Hindi and Bengali that asks for a state, and then for a district in it."""

from rest_framework.test import APIClient

from collector.campaigns.question_settings import set_questions
from tests.support.factories import PROFILE, make_campaign

SHEET = """State,District,State Hindi,hi
Bihar,Patna,बिहार,पटना
Bihar,Aurangabad,बिहार,औरंगाबाद
Maharashtra,Aurangabad,महाराष्ट्र,औरंगाबाद
Maharashtra,Pune,महाराष्ट्र,पुणे
""".encode()


def asked(sheet=SHEET):
    district = {"label": "District", "labels": {"hi": "ज़िला"}, "depends_on": "state"}
    return [
        {"label": "State", "required": True},
        district | {"required": True, "sheet": ("districts.csv", sheet)},
    ]


def make_field_campaign(slug="trial", size=2):
    campaign = make_campaign(slug, size=size, languages={"hi": "Hindi", "bn": "Bengali"})
    set_questions(campaign, None, asked())
    return campaign


def profile(state="bihar", district="patna", **changes):
    return {"answers": {"state": state, "district": district}, "language": "hi"} | changes


def join(*place, headers=None, **changes):
    body = PROFILE | profile(*place, **changes)
    return APIClient().post("/api/v1/campaigns/trial/speakers", body, "json", headers=headers)
