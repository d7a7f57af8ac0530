"""What the audit log says about models."""

from annotator.accounts.deeds import Deed, called, names, quoted, words
from annotator.accounts.models import Project
from annotator.discourse.models import UploadedParser
from parser_worker.models import Comparison, Doubt, TrainedWeights


def _name_weights(project: Project, pk: int) -> str | None:
    weights = TrainedWeights.objects.filter(project=project, pk=pk).first()
    return f"the weights {quoted(weights)}" if weights else None


def _name_comparison(project: Project, pk: int) -> str | None:
    return called("comparison", Comparison.objects.filter(project=project, pk=pk), "title")


def _name_parser(project: Project, pk: int) -> str | None:
    return called("uploaded parser", UploadedParser.objects.filter(project=project, pk=pk))


def _name_doubt(project: Project, pk: int) -> str | None:
    doubts = Doubt.objects.filter(graph__game__project=project, pk=pk)
    dialogue = called("dialogue", doubts, "graph__game__dialogue_id")
    return dialogue and f"a likely mistake in {dialogue}"


def _weights(deed: Deed) -> str:
    if deed.pressed("promote"):
        return f"Promoted {deed.thing}"
    if deed.pressed("shipped"):
        return f"Went back from {deed.thing} to the shipped ones"
    return f"Rolled back from {deed.thing}"


def _predictions(deed: Deed) -> str:
    return f"Uploaded {deed.uploads} as the predictions of {quoted(deed.field('name'))}"


def _parsing(deed: Deed) -> str:
    return f"Started parsing {deed.thing} with {quoted(deed.field('model'))}"


def _dismissal(deed: Deed) -> str:
    return f"{'Restored' if deed.pressed('restore') else 'Dismissed'} {deed.thing}"


names("models/weights", _name_weights)
names("models/comparisons", _name_comparison)


def _corpus(deed: Deed) -> str:
    if deed.request.method == "DELETE":
        return f"Deleted {deed.thing}"
    return f"Renamed {deed.thing} to {quoted(deed.reply.name)}"


names("parser-comparisons", _name_comparison)
names("models/predictions", _name_parser)
names("campaigns/mistakes", _name_doubt)
words(
    {
        "train": lambda deed: f"Started training the model {quoted(deed.part('name'))}",
        "weights": _weights,
        "comparisons": "Started {}",
        "api-comparisons": "Started {}",
        "upload-predictions": _predictions,
        "api-predictions": _predictions,
        "delete-predictions": "Deleted the predictions of {}",
        "mistakes": "Started a search for likely mistakes",
        "dismiss-mistake": _dismissal,
        "parse-game": _parsing,
        "delete-corpus": "Deleted {}",
        "api-one-corpus": _corpus,
        "load-demo": "Loaded the demo",
        "remove-demo": "Removed the demo",
    }
)
