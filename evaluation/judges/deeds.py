"""What the audit log says about model judges."""

from annotator.accounts.deeds import Deed, files, quoted, words
from annotator.site.api import is_set


def _tab(deed: Deed) -> str | None:
    if deed.pressed("upload"):
        return f"Uploaded {deed.uploads} to check as a judge's answers for {deed.thing}"
    if deed.pressed("adopt"):
        return _adopted(f"E{deed.field('model-evaluator')}", deed.field("model-name"), deed)
    return None


def _adopted(evaluator: str, name: str, deed: Deed) -> str:
    return f"Said that evaluator {evaluator} of {deed.thing} was really the model {quoted(name)}"


def _chat(deed: Deed) -> str:
    verb = "Tried" if deed.pressed("try") else "Set up"
    return f"{verb} the chat judge {quoted(deed.field('name'))} in {deed.thing}"


def _upload(deed: Deed) -> str:
    if deed.pressed("discard"):
        return f"Discarded the judge's answers uploaded for {deed.thing}"
    return f"Added a judge's uploaded answers to {deed.thing}"


def _judge(deed: Deed) -> str:
    judge = f"model judge number {deed.part('judge')}"
    if not deed.by_api:
        judge = f"the model judge {quoted(deed.field('name'))}"
    if deed.pressed("remove") or deed.request.method == "DELETE":
        return f"Removed {judge} from {deed.thing}"
    return f"Asked {judge} for what it lacks in {deed.thing}"


def _answers(deed: Deed) -> str | None:
    if is_set(deed.request.GET, "preview"):
        return None
    return f"Added answers of the judge {quoted(deed.reply.judge)} to {deed.thing}"


files({"api-study-judge-items": "the items for a judge"})
words(
    {
        "study-judges": _tab,
        "study-judge-chat": _chat,
        "study-judge-upload": _upload,
        "study-judge": _judge,
        "api-study-judge": _judge,
        "api-study-judges": lambda deed: (
            f"Set up the chat judge {quoted(deed.reply.name)} in {deed.thing}"
        ),
        "api-study-judge-trial": "Tried a chat judge in {}",
        "api-study-judge-answers": _answers,
        "api-study-judge-file": _answers,
        "api-study-judge-evaluator": lambda deed: _adopted(
            deed.reply.evaluator, deed.reply.name, deed
        ),
    }
)
