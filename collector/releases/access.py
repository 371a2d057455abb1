"""Controls who may download a release, and records who did.

Outsiders ask on its public page, and an approved request gets a link that expires.
"""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from accounts.models import User
from collector.campaigns import audit_log
from collector.core.limits.rates import DAY, Allowance
from collector.core.refusals import Conflict, Gone
from collector.releases.models import AccessRequest, Archive, Download, Release

LINK_DAYS = 7
REQUESTS = Allowance("access-requests", 20, DAY)


def downloadable_archives(release: Release) -> QuerySet[Archive]:
    """Return the release's archives that are ready and in storage."""
    return release.archives.filter(state=Archive.State.READY, is_stored=True).order_by("pk")


def is_downloadable(archive: Archive) -> bool:
    return downloadable_archives(archive.release).filter(pk=archive.pk).exists()


def require_downloadable(archive: Archive) -> None:
    if not is_downloadable(archive):
        raise Gone("withdrawn", "This archive is not available. Use the release's latest revision.")


def datasheet_of(release: Release) -> str:
    """Return the datasheet of a ready archive, preferring a stored one, or "" if none is."""
    ready = release.archives.filter(state=Archive.State.READY).order_by("-is_stored", "pk")
    return ready.values_list("datasheet", flat=True).first() or ""


@transaction.atomic
def set_public(release: Release, user: User, is_public: bool) -> None:
    """Open or close the public page of a final release."""
    if release.is_draft or release.state != Release.State.FINAL:
        raise Conflict("unfinished", "Only a finished release can have a public page.")
    Release.objects.filter(pk=release.pk).update(is_public=is_public)
    summary = f"{'Opened' if is_public else 'Closed'} the public page of release {release.number}"
    audit_log.record(release.campaign, user, audit_log.Kind.CAMPAIGN, summary)


def request_access(
    release: Release, address: str, name: str, email: str, purpose: str
) -> AccessRequest:
    """Record a request for access, within the daily limit for its network address."""
    REQUESTS.spend(address)
    return release.requests.create(name=name, email=email, purpose=purpose)


@transaction.atomic
def decide_request(request: AccessRequest, user: User, approved: bool) -> None:
    """Approve or refuse a request. Approving again makes a new link; refusing ends the old one."""
    request.state = AccessRequest.State.APPROVED if approved else AccessRequest.State.REFUSED
    request.expires_at = timezone.now() + timedelta(days=LINK_DAYS) if approved else None
    request.save(update_fields=["state", "expires_at"])
    release = request.release
    summary = f"{request.state.capitalize()} request {request.pk} for release {release.number}"
    audit_log.record(release.campaign, user, audit_log.Kind.CAMPAIGN, summary)


def link_key(request: AccessRequest) -> str | None:
    """Return the signed key for the request's link, or None unless it has a current approval."""
    if not request.expires_at or request.expires_at <= timezone.now():
        return None
    signed = f"{request.pk} {request.expires_at.timestamp():.6f}"
    return f"{request.pk}-{salted_hmac('release', signed, algorithm='sha256').hexdigest()[:32]}"


def request_for_key(key: str) -> AccessRequest | None:
    """Return the request that a link's key belongs to, or None if it is wrong or expired."""
    number = key.partition("-")[0]
    if not (number.isascii() and number.isdigit() and len(number) < 18):
        return None
    request = AccessRequest.objects.select_related("release__campaign").filter(pk=number).first()
    return request if request and constant_time_compare(link_key(request) or "", key) else None


@transaction.atomic
def record_download(
    archive: Archive, user: User | None, request: AccessRequest | None, *, resumed: bool
) -> None:
    """Record a download, unless it resumes one that began in the last hour.

    It takes the campaign's lock, so that a withdrawal either stops this download or sees it.
    """
    archive.release.campaign.lock()
    require_downloadable(archive)
    own = archive.downloads.filter(user=user, request=request)
    if not (resumed and own.filter(at__gt=timezone.now() - timedelta(hours=1)).exists()):
        archive.downloads.create(user=user, request=request)


def downloads(release: Release) -> QuerySet[Download]:
    found = Download.objects.filter(archive__release=release)
    return found.select_related("archive__release", "user", "request").order_by("-at")


def downloads_to_chase(release: Release) -> QuerySet[Download]:
    """Return the downloads of archives that held something since recalled."""
    return downloads(release).filter(archive__state=Archive.State.SUPERSEDED)
