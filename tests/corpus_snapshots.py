"""What imports have stored, in forms that can be compared."""

from django.apps import apps


def rows():
    """Every row of the corpus and its graphs, timestamps included."""
    models = [model for app in ("corpus", "discourse") for model in apps.get_app_config(app).get_models()]
    return {model.__name__: list(model.objects.order_by("pk").values()) for model in models}


def contents(project):
    """Each game as it stands, with its anchored graphs."""
    games = project.games.select_related("current", "target").prefetch_related("graphs")
    return {
        game.name: (game.dialogue_id, game.target_world, game.version.data, [each.data for each in game.graphs.all()])
        for game in games
    }
