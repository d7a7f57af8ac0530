from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "annotator.accounts"

    def ready(self) -> None:
        from annotator.accounts import audit  # noqa: F401  # connects its signals
