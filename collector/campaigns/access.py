"""Who may reach which speakers and campaigns."""

from django.db.models import Q, QuerySet

from accounts.models import User
from collector.campaigns.models import Campaign, Role, Speaker


def speakers_of(user: User | int) -> QuerySet[Speaker]:
    return Speaker.objects.filter(Q(user=user) | Q(joined_as=user))


def campaigns_of(user: User, kind: str) -> QuerySet[Campaign]:
    """Campaigns where the user holds this role. A coordinator holds them all."""
    if user.is_superuser:
        return Campaign.objects.all()
    roles = user.roles.filter(kind__in=[kind, Role.Kind.COORDINATOR])
    return Campaign.objects.filter(pk__in=roles.values("campaign"))


def may_create_campaigns(user: User) -> bool:
    return user.is_superuser or user.roles.filter(kind=Role.Kind.COORDINATOR).exists()
