"""What the audit log says about reports."""

from annotator.accounts.deeds import Deed, files, words


def _decision(deed: Deed) -> str:
    verb = "Withdrew a decision on" if deed.pressed("withdraw") else "Settled"
    return f"{verb} item {deed.part('item')} of {deed.thing}"


def _recoding(deed: Deed) -> str:
    if deed.pressed("remove"):
        return f"Removed a recoding rule from {deed.thing}"
    if deed.pressed("outcome"):
        return f"Chose the outcomes of {deed.thing}"
    if deed.pressed("epsilon"):
        return f"Chose the ε for the model judges of {deed.thing}"
    return f"Added a recoding rule to {deed.thing}"


files({"api-study-judgments": "judgments", "api-study-browse": "outputs"})
words(
    {
        "study-item": _decision,
        "api-study-decisions": "Saved a decision on an item of {}",
        "study-recoding": _recoding,
        "study-paper": "Chose the tables for the paper of {}",
        "api-study-analysis": "Set the recoding rules and outcomes of {}",
        "file-metrics": lambda deed: None,  # the file is scored, and not kept
        "api-file-metrics": lambda deed: None,
        "agreement": lambda deed: "Uploaded a table of ratings",
        "table-agreement": lambda deed: "Removed a table of ratings",
        "api-agreement": lambda deed: None,
    }
)
