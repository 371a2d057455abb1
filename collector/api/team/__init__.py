from rest_framework.views import APIView

from collector.api.team import holders, inviting, teams

CAMPAIGN = "campaigns/<slug:slug>"
ENDPOINTS: dict[str, type[APIView]] = {
    f"{CAMPAIGN}/teams": teams.TeamsView,
    f"{CAMPAIGN}/teams/<int:team_id>/progress": teams.TeamProgressView,
    f"{CAMPAIGN}/roles": holders.RolesView,
    f"{CAMPAIGN}/roles/<int:role_id>": holders.RoleView,
    f"{CAMPAIGN}/invitations": inviting.InvitationsView,
    f"{CAMPAIGN}/invitations/sheet": inviting.InvitationSheetView,
    f"{CAMPAIGN}/invitations/<int:invitation_id>/link": inviting.InvitationLinkView,
    "invitations/<str:key>/accept": inviting.AcceptView,
}
