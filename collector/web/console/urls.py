from django.urls import path

from collector.web.console import (
    campaigns,
    configuring,
    deep,
    log,
    pool,
    preview,
    rules,
    setup,
    sources,
    speakers,
    spoken,
)

CAMPAIGN = "console/<slug:slug>"
SETTINGS = f"{CAMPAIGN}/settings"
urlpatterns = [
    path("setup/<str:key>/", setup.setup, name="setup"),
    path("console/", campaigns.campaigns, name="console"),
    path("console/new/", campaigns.new_campaign, name="new-campaign"),
    path(f"{CAMPAIGN}/", campaigns.home, name="campaign"),
    path(f"{CAMPAIGN}/checks/retry", campaigns.retry_checks, name="retry-checks"),
    path(f"{CAMPAIGN}/checks/", deep.checks, name="checks"),
    path(f"{CAMPAIGN}/checks/voices", deep.answer_group, name="answer-group"),
    path(f"{CAMPAIGN}/checks/again", deep.run_again, name="check-again"),
    path(f"{SETTINGS}/checks/", deep.choose, name="step-checks"),
    path(f"{CAMPAIGN}/preview/", preview.preview, name="preview"),
    path(f"{CAMPAIGN}/log/", log.log, name="log"),
    path(f"{CAMPAIGN}/pool/", pool.browse, name="pool"),
    path(f"{CAMPAIGN}/pool/<int:entry_id>/retire", pool.retire, name="retire"),
    path(f"{CAMPAIGN}/sources/", sources.sources, name="sources"),
    path(f"{CAMPAIGN}/sources/remove", sources.remove, name="remove-source"),
    path(f"{CAMPAIGN}/speakers/", speakers.search, name="speakers"),
    path(f"{CAMPAIGN}/speakers/<int:speaker_id>/", speakers.detail, name="speaker"),
    path(f"{CAMPAIGN}/speakers/<int:speaker_id>/act", speakers.act, name="act-on-speaker"),
    path(f"{SETTINGS}/", configuring.basics, name="step-basics"),
    path(f"{SETTINGS}/pool/", pool.add, name="step-pool"),
    path(f"{SETTINGS}/profile/", configuring.profile, name="step-profile"),
    path(f"{SETTINGS}/consent/", configuring.consent, name="step-consent"),
    path(f"{SETTINGS}/rules/", rules.rules, name="step-rules"),
    path(f"{SETTINGS}/rules/<int:change_id>/", rules.rule_change, name="rule-change"),
    path(f"{SETTINGS}/rates/", configuring.rates, name="step-rates"),
    path(f"{SETTINGS}/targets/", configuring.targets, name="step-targets"),
    path(f"{SETTINGS}/spoken/", spoken.spoken, name="spoken-texts"),
    path(f"{SETTINGS}/open/", configuring.opening, name="step-open"),
]
