"""Connects reviewers' pay to their verdicts, which cannot import it."""

from django.apps import AppConfig


class PayoutsConfig(AppConfig):
    name = "collector.payouts"

    def ready(self) -> None:
        from collector.payouts import work
        from collector.review import verdicts

        verdicts.deciding.connect(work.note_decision)
        verdicts.undone.connect(work.note_undo)
