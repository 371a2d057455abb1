"""Routes the endpoints for roles and invitations."""

from rest_framework.views import APIView

from collector.campaigns import api

CAMPAIGN = "campaigns/<slug:slug>"
ENDPOINTS: dict[str, type[APIView]] = {
    f"{CAMPAIGN}/roles": api.RolesView,
    f"{CAMPAIGN}/roles/<int:role_id>": api.RoleView,
    f"{CAMPAIGN}/invitations": api.InvitationsView,
    f"{CAMPAIGN}/invitations/sheet": api.InvitationSheetView,
    f"{CAMPAIGN}/invitations/<int:invitation_id>/link": api.InvitationLinkView,
    "invitations/<str:key>/accept": api.AcceptView,
}
