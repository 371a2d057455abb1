import fcntl
import gc
import os
import shutil
import sqlite3
from contextlib import ExitStack, closing

import pytest
from django.utils import translation
from hypothesis import settings as hypothesis_settings

MIGRATE = "from django.core.management import call_command; call_command('migrate')"

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite_plans: reads SQLite's query plans")
    config.addinivalue_line("markers", "long: runs once, in make test-postgresql")


def pytest_collection_modifyitems(config, items):
    """Keeps for PostgreSQL the long tests, and those that use this process's database."""
    if os.environ.get("TEST_DATABASE") == "postgresql":
        config.hook.pytest_deselected(
            items=[item for item in items if not runs_on_postgresql(item)]
        )
        items[:] = filter(runs_on_postgresql, items)


def pytest_collection_finish():
    """Keeps the garbage collector from walking every loaded library again and again."""
    gc.collect()
    gc.freeze()


def runs_on_postgresql(item):
    if item.get_closest_marker("sqlite_plans"):
        return False
    if item.get_closest_marker("long"):
        return True
    return item.get_closest_marker("django_db") or {"db", "transactional_db"} & {*item.fixturenames}


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings_parallel_suffix, request):
    """Lets Django find its database migrated already."""
    from django.db import connection

    from tests.support.programs import Postgres

    with ExitStack() as running:
        if connection.vendor == "postgresql":
            dump = request.getfixturevalue("migrated_dump")
            postgres = Postgres(connection.settings_dict["PORT"], "fsync=off")
            running.enter_context(postgres).load(dump, "template1")
        else:
            name = connection.creation._get_test_db_name()
            in_memory = running.enter_context(closing(sqlite3.connect(name, uri=True)))
            migrated = request.getfixturevalue("migrated_folder") / "batao.sqlite3"
            with closing(sqlite3.connect(migrated)) as stored:
                stored.backup(in_memory)
        yield


@pytest.fixture(autouse=True)
def own_files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "stored-files"


@pytest.fixture(autouse=True)
def fresh_translations(monkeypatch):
    """Looking every time keeps one test's upload from the next, and the count of queries steady."""
    monkeypatch.setattr("collector.core.translations.catalogues.FRESH_FOR_S", 0)
    translation.deactivate()  # A request leaves its language active in this thread.


@pytest.fixture(autouse=True)
def no_lock_upgrades(monkeypatch):
    """Fails a test whose transaction shares a campaign's lock, and then asks for it alone."""
    from django.db import connection

    from collector.campaigns import locks

    sharing, alone, share, take_alone = set(), set(), locks.share, locks.take_alone

    def note(savepoints):  # In a test, each of the service's transactions is a savepoint.
        savepoints.update([*filter(None, connection.savepoint_ids)][-1:])

    def take_alone_first(campaign):
        is_open = set(connection.savepoint_ids)
        assert alone & is_open or not sharing & is_open, "Two of these would deadlock."
        note(alone)
        take_alone(campaign)

    monkeypatch.setattr(locks, "share", lambda *ids: (note(sharing), share(*ids)))
    monkeypatch.setattr(locks, "take_alone", take_alone_first)


@pytest.fixture
def campaign(db):
    from tests.support.factories import make_campaign

    return make_campaign()


@pytest.fixture
def app(campaign):
    from tests.support.factories import App

    return App(campaign)


@pytest.fixture(scope="session")
def vad():
    from tests.qc.models import vad_model

    vad_model()


def made_once(tmp_path_factory, name, make):
    """A data folder that the first process to need it makes for all of them."""
    from tests.support.server import Server

    root = tmp_path_factory.getbasetemp()
    folder = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / name
    folder.mkdir(exist_ok=True)
    unstarted = Server(folder)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "made").exists():
            make(unstarted)
            (folder / "made").touch()
    return unstarted.data


@pytest.fixture(scope="session")
def migrated_folder(tmp_path_factory):
    return made_once(tmp_path_factory, "migrated", lambda unstarted: unstarted.python(MIGRATE))


@pytest.fixture(scope="session")
def migrated_dump(tmp_path_factory):
    """A migrated PostgreSQL database, for `Postgres.load`."""
    from tests.support.programs import Postgres

    def make(unstarted):
        with Postgres(None, "fsync=off") as postgres:
            unstarted.environment |= postgres.environment
            unstarted.python(MIGRATE)
            postgres.dump(unstarted.folder / "dump.sql")

    return made_once(tmp_path_factory, "dumped", make).parent / "dump.sql"


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory, migrated_folder):
    def make(unstarted):
        shutil.copytree(migrated_folder, unstarted.data)
        unstarted.python("from collector.operations.demo import open_demo; open_demo()")

    return made_once(tmp_path_factory, "demo", make)


@pytest.fixture
def server(tmp_path, vad, demo_folder):
    from tests.support.server import Server

    with Server(tmp_path).starting_from(demo_folder) as running:
        yield running
