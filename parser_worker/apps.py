from django.apps import AppConfig

from annotator.predictors import MODELS


class ParserWorkerConfig(AppConfig):
    name = "parser_worker"

    def ready(self) -> None:
        # These need the tables.
        from parser_worker.collection.versions import find_version, version_in_use
        from parser_worker.registry import REGISTRY

        MODELS.provide(REGISTRY, version_in_use, find_version)
