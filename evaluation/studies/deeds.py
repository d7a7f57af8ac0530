"""What the audit log says about setting up and running studies."""

from annotator.accounts.deeds import Deed, files, names, quoted, words
from annotator.assignments.deeds import STATE_VERBS, name_pool
from annotator.site.api import is_set


def _exclusion(deed: Deed) -> str:
    evaluator = f"evaluator E{deed.part('number')}"
    if deed.pressed("reinstate"):
        return f"Let {evaluator} back into {deed.thing}"
    return f"Excluded {evaluator} from {deed.thing}"


def _systems(deed: Deed) -> str | None:
    if deed.pressed("upload"):
        return f"Uploaded {deed.uploads} to check as outputs for {deed.thing}"
    if name := deed.field("add"):
        return f"Added the system {quoted(name)} to {deed.thing}"
    if name := deed.field("remove"):
        return f"Removed the system {quoted(name)} from {deed.thing}"
    if deed.pressed("drop"):
        return f"Left the scenarios that lack outputs out of {deed.thing}"
    return None


def _chat(deed: Deed) -> str:
    verb = "Tried" if deed.pressed("try") else "Set up"
    return f"{verb} the chat model {quoted(deed.field('name'))} in {deed.thing}"


def _skipped(deed: Deed) -> str | None:
    if name := deed.field("again"):
        return f"Asked {quoted(name)} again for the scenarios that it skipped in {deed.thing}"
    if name := deed.field("leave"):
        return f"Left the scenarios that {quoted(name)} skipped out of {deed.thing}"
    return None


def _outputs(deed: Deed) -> str:
    if deed.pressed("discard"):
        return f"Discarded the outputs uploaded for {deed.thing}"
    return f"Added the uploaded outputs to {deed.thing}"


def _api_outputs(deed: Deed) -> str | None:
    only_checked = is_set(deed.request.GET, "preview")
    return None if only_checked else f"Added the outputs in {deed.uploads} to {deed.thing}"


def _review(deed: Deed) -> str:
    if deed.pressed("delete"):
        return f"Deleted the draft of {deed.thing}"
    by_job = deed.response.get("Location", "").endswith("/change/")
    return f"{'Started a job to open' if by_job else 'Opened'} {deed.thing}"


def _growth(deed: Deed) -> str:
    if deed.pressed("discard"):
        return f"Discarded the addition to {deed.thing}"
    if deed.pressed("addition"):
        by_job = deed.response.get("Location", "").endswith("/change/")
        return f"{'Started a job to add' if by_job else 'Added'} a wave to {deed.thing}"
    if deed.pressed("evaluators"):
        return f"Gave each scenario of {deed.thing} more evaluators"
    return f"Prepared an addition to {deed.thing}"


def _api_addition(deed: Deed) -> str:
    words = "Discarded the" if deed.request.method == "DELETE" else "Prepared an"
    return f"{words} addition to {deed.thing}"


names("studies", name_pool)
files({"api-study-file": "the study file", "api-study-scenarios": "the scenarios"})
words(
    {
        "new-study": "Created {}",
        "api-studies": "Created {}",
        "api-study": lambda deed: f"{STATE_VERBS[deed.reply.state]} {deed.thing}",
        "study-codes": "Changed the completion codes of {}",
        "study-people": "Chose who takes part in {}",
        "study-exclusion": _exclusion,
        "study-copy": lambda deed: f"Copied {deed.thing} as {deed.made}",
        "study-scenarios": "Sampled the scenarios of {} again",
        "study-systems": _systems,
        "study-chat": _chat,
        "study-chat-requests": _skipped,
        "api-study-skipped": "Dealt with the scenarios that a chat model skipped in {}",
        "study-outputs": _outputs,
        "api-study-outputs": _api_outputs,
        "study-rubric": "Saved the rubric of {}",
        "study-evaluators": "Saved the settings for evaluators of {}",
        "study-practice": "Saved the practice rounds of {}",
        "study-ask-before": "Saved the first questionnaire of {}",
        "study-ask-after": "Saved the last questionnaire of {}",
        "study-markdown": lambda deed: None,  # an upload makes its own entry
        "study-review": _review,
        "study-grow": _growth,
        "api-study-growth": "Gave each scenario of {} more evaluators",
        "api-study-addition": _api_addition,
        "api-study-waves": "Added a wave to {}",
        "study-preview": lambda deed: None,
    }
)
