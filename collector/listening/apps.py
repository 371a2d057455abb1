"""Connects the pay for hearing a speaker to rejections, which cannot import it."""

from django.apps import AppConfig


class ListeningConfig(AppConfig):
    name = "collector.listening"

    def ready(self) -> None:
        from collector.listening import draws
        from collector.review import verdicts

        verdicts.deciding.connect(draws.note_rejection)
        verdicts.undone.connect(draws.note_undo)
