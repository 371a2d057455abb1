"""Connects recalls to the decisions and checks that cause them, which cannot import them."""

from django.apps import AppConfig
from django.db.models.signals import pre_save


class PrivacyConfig(AppConfig):
    name = "collector.privacy"

    def ready(self) -> None:
        from collector.recordings import decisions
        from collector.releases import recalls
        from collector.transcripts import personal_words

        decisions.decided.connect(recalls.remove_objected)
        pre_save.connect(personal_words.mask_draft, "checks.Draft")
        pre_save.connect(personal_words.mask_flag, "recordings.Flag")
