from collector.campaigns.models.campaign import Campaign, ConsentVersion, Role, Terms
from collector.campaigns.models.pool import PoolEntry
from collector.campaigns.models.speaker import Consent, Speaker
from collector.campaigns.models.team import Team

__all__ = ["Campaign", "Consent", "ConsentVersion", "PoolEntry", "Role", "Speaker", "Team", "Terms"]
