"""What the audit log says about rooms."""

from annotator.accounts.deeds import Deed, names, words
from annotator.assignments.deeds import name_pool


def _exclusion(deed: Deed) -> str:
    player = f"player P{deed.part('number')}"
    is_back = deed.reply.status != "excluded" if deed.by_api else deed.pressed("reinstate")
    if is_back:
        return f"Let {player} back into {deed.thing}"
    return f"Excluded {player} from {deed.thing}"


def _stop(deed: Deed) -> str:
    return f"Stopped game {deed.part('number')} of {deed.thing}"


def _api_room(deed: Deed) -> str:
    if deed.request.method == "DELETE":
        return f"Deleted {deed.thing}"
    return f"Changed {deed.thing}, which is now {deed.reply.state}"


names("rooms", name_pool)
words(
    {
        "new-room": "Created {}",
        "api-rooms": "Created {}",
        "api-room": _api_room,
        "room-codes": "Changed the completion codes of {}",
        "room-delete": "Deleted {}",
        "room-stop": _stop,
        "api-room-stop": _stop,
        "room-exclusion": _exclusion,
        "api-room-exclusion": _exclusion,
        "room-markdown": lambda deed: None,
    }
)
