from collector.campaigns.models.audit import AuditEntry
from collector.campaigns.models.campaign import Campaign, ConsentVersion, Role, Terms
from collector.campaigns.models.invitation import Invitation
from collector.campaigns.models.pool import PoolEntry, PoolImport
from collector.campaigns.models.rule_change import RuleChange
from collector.campaigns.models.speaker import Consent, Speaker
from collector.campaigns.models.team import Team

__all__ = [
    "AuditEntry",
    "Campaign",
    "Consent",
    "ConsentVersion",
    "Invitation",
    "PoolEntry",
    "PoolImport",
    "Role",
    "RuleChange",
    "Speaker",
    "Team",
    "Terms",
]
