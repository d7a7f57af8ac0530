from django.apps import AppConfig

from annotator.predictors import MODELS


class ParserWorkerConfig(AppConfig):
    name = "parser_worker"

    def ready(self) -> None:
        from parser_worker.collection.versions import version_in_use  # which needs the tables
        from parser_worker.registry import REGISTRY

        MODELS.provide(REGISTRY, version_in_use)
