from django.apps import AppConfig


class DiscourseConfig(AppConfig):
    name = "annotator.discourse"

    def ready(self) -> None:
        from annotator.discourse import erasing  # noqa: F401  # connects its signal
