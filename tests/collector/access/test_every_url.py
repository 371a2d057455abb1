"""Walks every URL, with every method, as every role: here, in another team and elsewhere."""

import pytest
from django.db import transaction
from django.urls import resolve
from rest_framework.test import APIClient

from accounts import tokens
from accounts.models import User
from collector.recordings.models import Recording
from tests.collector.access.rules import ANYONE, NOT_A_CAMPAIGNS, RULES
from tests.support.clips import speech
from tests.support.factories import App, make_campaign, make_staff, make_team, measured, run_jobs
from tests.support.pay import give_details, set_rates
from tests.support.releases import finished_archive, licensed
from tests.support.site_map import add_one_of_everything, address, parts_for, routes
from tests.support.transcripts import assign

METHODS = ("get", "post", "put", "patch", "delete")


def test_every_url_has_a_stated_rule():
    assert {route for route in routes() if not route.startswith(NOT_A_CAMPAIGNS)} == set(RULES)


@pytest.fixture
def world(campaign, vad):
    other = make_campaign("other")
    set_rates(campaign)
    users = {"account": User.objects.create_user("nobody@example.org")}
    for kind in ("volunteer", "reviewer", "coordinator"):
        users[kind], users[f"{kind} elsewhere"] = (
            make_staff(campaign, kind),
            make_staff(other, kind),
        )
    users["volunteer of another team"] = make_staff(campaign, "volunteer")
    make_team(campaign, "South", users["volunteer of another team"])
    make_team(other, "Far", users["volunteer elsewhere"])
    team = make_team(campaign, "North", users["volunteer"])
    app = App(campaign, invite=team.code)
    users["speaker"] = app.speaker.user
    users["teammate"] = App(campaign, invite=team.code).speaker.user
    users["speaker elsewhere"] = App(other).speaker.user

    recording = app.send(speech(1))
    run_jobs()
    assign(Recording.objects.get(pk=recording.pk), users["reviewer"])
    archive = finished_archive(licensed(campaign))
    measured(app.speaker, 300)
    give_details(app.speaker)
    add_one_of_everything(campaign, users["coordinator"], archive)
    return users, lambda route: parts_for(campaign, app.speaker, recording, route)


def client_for(role, users):
    client = APIClient()
    if role == "coordinator's recorder":
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {tokens.issue(users['coordinator'])}")
    elif role != "stranger":
        client.force_login(users[role])
    return client


def methods_of(url):
    """Those that a view class has code for. A function may answer any."""
    view = resolve(url).func
    handlers = getattr(view, "actions", None) or dir(getattr(view, "view_class", None))
    return [method for method in METHODS if method in handlers] or METHODS


def gets_in(client, url):
    """Whether any method gets past the door. Whatever it does there is undone."""
    cookies = client.cookies.output()
    for method in methods_of(url):
        with transaction.atomic():
            response = getattr(client, method)(url)
            transaction.set_rollback(True)
        client.cookies.load(cookies.replace("Set-Cookie: ", "").replace("\r\n", "; "))
        assert response.status_code < 500, (method, url)
        sent_to_sign_in = response.get("Location", "").startswith("/accounts/login/")
        if response.status_code not in (401, 403, 404, 405) and not sent_to_sign_in:
            return True
    return False


@pytest.mark.long
@pytest.mark.parametrize("role", sorted(ANYONE))
def test_each_role_reaches_exactly_its_own_urls(world, role):
    users, parts = world
    client, api, pages = client_for(role, users), parts("api/"), parts("")
    urls = {route: address(route, api if route.startswith("api/") else pages) for route in RULES}
    reached = {route for route, url in urls.items() if gets_in(client, url)}
    assert reached == {route for route, allowed in RULES.items() if role in allowed}


def test_ones_own_campaign_is_no_door_to_anothers_rows(world):
    users, parts = world
    client = client_for("coordinator elsewhere", users)
    for route in RULES:
        names_a_row = route.replace("<slug>", "").replace("<reason>", "").count("<")
        if "<slug>" in route and names_a_row:
            assert not gets_in(client, address(route, parts(route) | {"slug": "other"})), route
