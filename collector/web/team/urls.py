from django.urls import path

from collector.web.team import accepting, links, people, progress

PEOPLE = "console/<slug:slug>/people"
INVITATION = f"{PEOPLE}/invitations/<int:invitation_id>"
urlpatterns = [
    path("invitation/<str:key>/", accepting.invitation, name="invitation"),
    path("console/<slug:slug>/team/<int:team_id>/", progress.team, name="team"),
    path(f"{PEOPLE}/", people.people, name="people"),
    path(f"{PEOPLE}/roles/<int:role_id>/remove", people.remove_role, name="remove-role"),
    path(f"{PEOPLE}/links.csv", links.download, name="invitation-links"),
    path(f"{INVITATION}/revoke", links.revoke, name="revoke-invitation"),
    path(f"{INVITATION}/renew", links.renew, name="renew-invitation"),
]
