from django.apps import AppConfig


class PlayConfig(AppConfig):
    name = "evaluation.play"

    def ready(self) -> None:
        from evaluation.play.hosting import running  # noqa: F401  # connects its signal
        from evaluation.play.lobby import questions  # noqa: F401  # and its own
        from evaluation.play.models import Room
        from evaluation.studies.doors import admits_crowds

        admits_crowds(Room)
