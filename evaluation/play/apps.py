from django.apps import AppConfig


class PlayConfig(AppConfig):
    name = "evaluation.play"

    def ready(self) -> None:
        from evaluation.play.hosting import running  # noqa: F401  # connects its signal
        from evaluation.play.lobby import questions  # noqa: F401  # and its own
        from evaluation.play.lobby.history import shown_in_games
        from evaluation.play.models import Room
        from evaluation.studies.doors import admits_crowds
        from evaluation.studies.seen_targets import shows_targets

        admits_crowds(Room)
        shows_targets(shown_in_games)
