"""Works out what a coordinator should do next, from a draft to the first release."""

from dataclasses import dataclass

from collector.campaigns.consent import unwritten
from collector.campaigns.models import Campaign
from collector.console.progress import Progress


@dataclass(frozen=True)
class Step:
    """Something to do, and the name of the page where it is done."""

    title: str
    text: str
    button: str = ""
    page: str = ""


ADD_STIMULI = Step(
    "Add pictures, questions or sentences",
    "They are what speakers talk about or read. The starter pool is enough for a trial.",
    "Add them",
    "step-pool",
)
WRITE_CONSENT = Step(
    "Write the consent text",
    "Everyone agrees to it before they record. There is a draft to start from.",
    "Write it",
    "step-consent",
)
OPEN = Step(
    "Try it as a speaker, then open it",
    "If speakers are paid, set the rates first: everyone keeps those that they joined under.",
    "Go on to open it",
    "step-open",
)
INVITE = Step(
    "Invite a volunteer",
    "Speakers can join only through a volunteer’s link, and there is no volunteer yet.",
    "Invite people",
    "people",
)
SHARE = Step(
    "Find your first speakers",
    "Send them the link below, or invite volunteers who each recruit a team.",
    "Invite people",
    "people",
)
AWAIT_TEAMS = Step(
    "Ask your volunteers to share their links",
    "Nobody has joined yet. Each team’s page has its link and QR code.",
    "See the teams",
    "people",
)
CLOSE = Step(
    "The target is met",
    "Close the campaign and settle with those who fell short, or raise the target.",
    "Go to Closing",
    "pay-closing",
)
TRANSCRIBE = Step(
    "Have some speech transcribed",
    "Hand out a batch to a reviewer. A release can also go out with the machine’s drafts.",
    "Hand out a batch",
    "transcripts-hand-out",
)
RELEASE = Step(
    "Make a release",
    "It freezes what has been collected, in a layout that training tools load.",
    "Go to Releases",
    "releases",
)


def set_up_steps(campaign: Campaign) -> list[tuple[Step, bool]]:
    """Return the steps from a draft to an open campaign, each with whether it is done."""
    return [
        (ADD_STIMULI, campaign.pool.filter(retired=False).exists()),
        (WRITE_CONSENT, not unwritten(campaign)),
        (OPEN, False),
    ]


def next_step(campaign: Campaign, progress: Progress) -> Step | None:
    """Return the first thing that is due. None while the work only has to go on."""
    if campaign.state == Campaign.State.DRAFT:
        return next(step for step, is_done in set_up_steps(campaign) if not is_done)
    total = progress.total
    if campaign.is_open and not total.speakers:
        if not campaign.invite_only:
            return SHARE
        return AWAIT_TEAMS if campaign.teams.filter(volunteer_removed=False).exists() else INVITE
    is_closed = campaign.state == Campaign.State.CLOSED
    if not is_closed and 0 < progress.target_ms <= total.credited_ms:
        return CLOSE
    releases = campaign.releases.filter(is_draft=False)
    if not (total.qualified or (is_closed and total.credited_ms)) or releases.exists():
        return None
    if is_closed or campaign.transcripts.filter(state="verified").exists():
        return RELEASE
    return None if campaign.transcripts.exists() else TRANSCRIBE
