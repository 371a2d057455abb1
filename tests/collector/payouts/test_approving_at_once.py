"""Two coordinators, one real server."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Barrier

import pytest
import requests

from tests.support.programs import Postgres
from tests.support.server import Server

pytestmark = pytest.mark.long

SET_UP = """
from accounts import tokens
from collector.campaigns.models import Campaign
from tests.support.factories import make_staff
from tests.support.pay import make_speaker, set_rates

Campaign.objects.update(listen_percent=0)
campaign = Campaign.objects.get()
set_rates(campaign)
for _ in range(30):
    make_speaker(campaign)
for _ in range(2):
    print(tokens.issue(make_staff(campaign, "coordinator"), "account"))
"""


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_two_coordinators_approving_at_once_pay_once(database, tmp_path, migrated_folder, request):
    shutil.copytree(migrated_folder, tmp_path / "data")
    with ExitStack() as stack:
        chosen = {}
        if database == "postgresql":
            dump = request.getfixturevalue("migrated_dump")
            chosen = stack.enter_context(Postgres()).load(dump).environment
        server = stack.enter_context(Server(tmp_path, **chosen))
        staff = [{"Authorization": f"Bearer {it}"} for it in server.python(SET_UP).split()] * 2
        url, together = f"{server.url}/api/v1/campaigns/demo/pay", Barrier(len(staff))

        def press_twice_each(headers):
            shown = requests.get(f"{url}/next", headers=headers).json()
            together.wait()
            approval = requests.post(f"{url}/batches", json=shown, headers=headers)
            together.wait()
            requests.post(f"{url}/batches/1/download", headers=headers).raise_for_status()
            together.wait()
            requests.post(f"{url}/batches/1/paid", headers=headers).raise_for_status()
            return approval.status_code

        with ThreadPoolExecutor(len(staff)) as threads:
            assert sorted(threads.map(press_twice_each, staff)) == [201, 409, 409, 409]
        totals = requests.get(url, headers=staff[0]).json()
        assert (totals["paid"], totals["in_flight"], totals["owed"]) == ("15000.00", "0.00", "0.00")
        assert requests.get(f"{url}/ledger", headers=staff[0]).json()["count"] == 30 * 3
