from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class AccountsConfig(AppConfig):
    name = "annotator.accounts"

    def ready(self) -> None:
        from annotator.accounts import audit  # noqa: F401  # connects its signals

        autodiscover_modules("deeds")
