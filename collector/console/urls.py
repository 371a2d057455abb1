"""Routes the pages that span features: home, speakers, people and settings."""

from django.urls import path
from rest_framework.views import APIView

from collector.console import (
    api_tokens,
    campaign_settings,
    consent_settings,
    coverage,
    deep_checks,
    home,
    language_settings,
    people,
    pool,
    pool_settings,
    question_settings,
    quota_settings,
    rates,
    rules,
    speakers,
    speakers_api,
    translations,
)

CAMPAIGN = "console/<slug:slug>"
SETTINGS = f"{CAMPAIGN}/settings"
PEOPLE = f"{CAMPAIGN}/people"
INVITATION = f"{PEOPLE}/invitations/<int:invitation_id>"
urlpatterns = [
    path("setup/<str:key>/", home.setup, name="setup"),
    path("console/", home.campaigns, name="console"),
    path("api-tokens/", api_tokens.page, name="api-tokens"),
    path("console/new/", home.new_campaign, name="new-campaign"),
    path(f"{CAMPAIGN}/", home.home, name="campaign"),
    path(f"{SETTINGS}/checks/", deep_checks.step, name="step-checks"),
    path(f"{CAMPAIGN}/preview/", campaign_settings.preview, name="preview"),
    path(f"{CAMPAIGN}/log/", home.log, name="log"),
    path(f"{CAMPAIGN}/pool/", pool.browse, name="pool"),
    path(f"{CAMPAIGN}/pool/<int:entry_id>/", pool.detail, name="stimulus"),
    path(f"{CAMPAIGN}/pool/<int:entry_id>/retire", pool.retire, name="retire"),
    path(f"{CAMPAIGN}/speakers/", speakers.search, name="speakers"),
    path(f"{CAMPAIGN}/speakers/<int:speaker_id>/", speakers.detail, name="speaker"),
    path(f"{CAMPAIGN}/speakers/<int:speaker_id>/act", speakers.act, name="act-on-speaker"),
    path(f"{CAMPAIGN}/checks/voices", speakers.resolve_group, name="answer-group"),
    path(f"{SETTINGS}/", campaign_settings.basics, name="step-basics"),
    path(f"{SETTINGS}/languages/", language_settings.overview, name="step-languages"),
    path(
        f"{SETTINGS}/languages/<int:language_id>/", language_settings.detail, name="step-language"
    ),
    path(
        f"{SETTINGS}/languages/<int:language_id>/translation/",
        translations.page,
        name="translation",
    ),
    path(f"{SETTINGS}/pool/", pool_settings.add, name="step-pool"),
    path(f"{SETTINGS}/profile/", question_settings.profile, name="step-profile"),
    path(f"{SETTINGS}/consent/", consent_settings.consent, name="step-consent"),
    path(f"{SETTINGS}/rules/", rules.rules, name="step-rules"),
    path(f"{SETTINGS}/rules/<int:change_id>/", rules.rule_change, name="rule-change"),
    path(f"{SETTINGS}/rates/", rates.rates, name="step-rates"),
    path(f"{SETTINGS}/targets/", campaign_settings.targets, name="step-targets"),
    path(f"{SETTINGS}/quotas/", quota_settings.edit, name="step-quotas"),
    path(f"{CAMPAIGN}/coverage/", coverage.coverage, name="coverage"),
    path(f"{CAMPAIGN}/coverage/summary", home.coverage_summary, name="coverage-summary"),
    path(f"{SETTINGS}/spoken/", consent_settings.spoken_texts, name="spoken-texts"),
    path(f"{SETTINGS}/open/", campaign_settings.open_or_close, name="step-open"),
    path("invitation/<str:key>/", people.invitation, name="invitation"),
    path(f"{PEOPLE}/", people.people, name="people"),
    path(f"{PEOPLE}/roles/<int:role_id>/remove", people.remove_role, name="remove-role"),
    path(f"{PEOPLE}/roles/<int:role_id>/languages", people.set_languages, name="role-languages"),
    path(f"{PEOPLE}/links.csv", people.download_links, name="invitation-links"),
    path(f"{INVITATION}/revoke", people.revoke_invitation, name="revoke-invitation"),
    path(f"{INVITATION}/renew", people.renew_invitation, name="renew-invitation"),
]

SPEAKERS = "campaigns/<slug:slug>/speakers"
ENDPOINTS: dict[str, type[APIView]] = {
    f"{SPEAKERS}/all": speakers_api.AllSpeakersView,
    f"{SPEAKERS}/<speaker:speaker_id>": speakers_api.SpeakerView,
    f"{SPEAKERS}/<speaker:speaker_id>/recordings": speakers_api.SpeakerRecordingsView,
}
