"""From an empty installation to a paid batch, with nothing but browsers."""

import io
import zipfile

import openpyxl
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser import axe
from tests.browser.driver import agree_and_fill, button, check_microphone, record, snap
from tests.support.factories import PASSWORD
from tests.support.server import Server


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def fill(page, fields, then):
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(value)
    button(page, then).click()


def pictures():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as folder:
        for colour in ("teal", "orange", "purple"):
            with folder.open(f"{colour}.jpg", "w") as file:
                Image.new("RGB", (500, 375), colour).save(file, "JPEG")
    return {"name": "pictures.zip", "mimeType": "application/zip", "buffer": archive.getvalue()}


def set_up_a_campaign(desk, look):
    link(desk, "New campaign").click()
    fill(desk, {"Name": "Pilot", "Short name for links": "pilot"}, "Create and continue")
    button(desk, "Save and continue").click()
    link(desk, "Continue").click()
    desk.get_by_label("Pictures, questions or sentences").set_input_files(pictures())
    button(desk, "Upload").click()
    expect(desk.locator("#imports")).to_contain_text("3 added")
    look("pool-step")
    link(desk, "Continue").click()
    button(desk, "Save and continue").click()
    fill(
        desk,
        {"Consent text": "We keep your voice.", "Contact": "lab@example.org"},
        "Save and continue",
    )
    # So strict that any take is held.
    fill(desk, {"Hold a take with less speech than (seconds)": "60"}, "Save and continue")
    button(desk, "Save and continue").click()
    rates = {
        "Seconds of speech to qualify": "2",
        "Pay on qualifying": "150.50",
        "Volunteer's fee for each qualified speaker": "20",
    }
    fill(desk, rates, "Save and continue")
    button(desk, "Save and continue").click()
    link(desk, "Continue").click()
    link(desk, "Continue").click()

    link(desk, "Preview it as a speaker").click()
    agree_and_fill(desk)
    expect(desk.locator("#picture")).to_be_visible()
    link(desk, "Leave the preview").click()
    desk.get_by_label("By invite only").check()
    button(desk, "Open the campaign").click()


@pytest.mark.long
def test_an_empty_installation_pays_its_first_speaker(
    browser, page, tmp_path, vad, migrated_folder
):
    server = Server(tmp_path).starting_from(migrated_folder)
    server.command.remove("--demo")
    axe_source = axe.fetch(tmp_path / "axe")
    desk, volunteer = browser.new_page(), browser.new_page()
    desk.on("dialog", lambda dialog: dialog.accept())

    def look(name, at=desk):
        snap(at, name)
        assert axe.violations(at, axe_source) == []

    with server:
        desk.goto(server.setup_link)
        account = {"Your name": "Coordinator", "E-mail": "lead@example.org", "Password": PASSWORD}
        fill(desk, account, "Create account")
        set_up_a_campaign(desk, look)

        link(desk, "Collect").click()
        link(desk, "People").click()
        fill(desk, {"Name": "Volunteer"}, "Make a link")
        volunteer.goto(link(desk, "Invitation link").get_attribute("href"))
        link(volunteer, "Make an account").click()
        account = {"E-mail address": "volunteer@example.org", "Choose a password": PASSWORD}
        fill(volunteer, account, "Make an account")
        button(volunteer, "Accept the invitation").click()

        page.goto(volunteer.locator("#invite-link").inner_text())
        agree_and_fill(page)
        check_microphone(page)
        record(page, 5)
        page.locator("#save").click()
        expect(page.locator("#feedback")).to_have_class("note warn")

        link(desk, "Home").click()
        look("home")
        link(desk, "Review them").click()
        desk.locator("#accept").click()
        expect(desk.locator("#news")).to_contain_text("ccepted")

        page.reload()
        button(page, "Give payment details").click()
        page.locator("[name=holder]").fill("Sample holder")
        page.locator("[name=number]").fill("speaker@bank")
        button(page, "Save details").click()
        look("own-pay", page)
        volunteer.reload()
        expect(volunteer.locator("main")).to_contain_text("1 of 45")

        link(desk, "Pay").click()
        # No deep worker runs here, so the coordinator has to overrule the wait for it.
        desk.get_by_role("link", name="Deep checks unfinished").click()
        button(desk, "Pay everyone without waiting").click()
        link(desk, "Hear them").click()
        expect(desk.locator("#pass")).to_be_disabled()
        look("listen")
        expect(desk.locator("#pass")).to_be_enabled()
        desk.keyboard.press("p")
        link(desk, "Go to Pay").click()
        link(desk, "See the next batch").click()
        button(desk, "Approve this batch").click()
        with desk.expect_download() as download:
            button(desk, "Download xlsx").click()
        sheet = openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes())).active
        [(_, name, _, number, _, amount, _)] = sheet.iter_rows(min_row=2)
        assert (name.value, name.data_type, number.value, amount.value) == (
            "Sample holder",
            "s",
            "speaker@bank",
            150.5,
        )
        expect(desk.locator("main")).to_contain_text("It was downloaded already")
        button(desk, "Mark all paid").click()
        look("batch")

        link(desk, "Home").click()
        expect(desk.locator("main")).to_contain_text("₹150.50 paid")
        expect(desk.locator("main")).to_contain_text("₹20 is owed")

        server.sql("UPDATE campaigns_campaign SET state = 'closed'")
        page.goto(f"{server.url}/c/pilot/")
        expect(page.locator("#owed")).to_have_text("You have been paid ₹150.50.")
        expect(page.locator("#studio-pay")).to_have_text("My pay")
        look("closed-and-paid", page)
