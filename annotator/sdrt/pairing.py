"""What a person should know before predictions are scored against gold graphs."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Sequence

from annotator.notes import note
from annotator.sdrt.anchoring import squeeze
from annotator.sdrt.graph import Dialogue, Graph
from annotator.wording import counted, listed


def speech_of(graph: Graph) -> str:
    """Equal for two graphs of one dialogue, however they split and space it."""
    return "".join(squeeze(unit.text) for unit in graph.units if not unit.is_action)


def named_after(
    gold: Sequence[Dialogue],
    predicted: Sequence[Dialogue],
    made_up: Collection[str],
    *,
    or_in_order: bool,
) -> list[Dialogue]:
    """Where ids are `made_up`: each prediction under the id of the gold dialogue with its text.

    With `or_in_order`, the others pair up in order if as many are left on both sides.
    """
    shared = {each.id for each in gold} & {each.id for each in predicted} - set(made_up)
    names = {number: each.id for number, each in enumerate(predicted) if each.id in shared}
    waiting: dict[str, deque[str]] = defaultdict(deque)
    for dialogue in gold:
        if dialogue.id not in shared:
            waiting[speech_of(dialogue.graph)].append(dialogue.id)
    for number, dialogue in enumerate(predicted):
        if number not in names and (fitting := waiting.get(speech_of(dialogue.graph))):
            names[number] = fitting.popleft()
    by_text = counted(len(names) - len(shared), "prediction")
    said = f"Ids are lacking, so {by_text} found the gold by text"
    taken = set(names.values())
    free = [dialogue.id for dialogue in gold if dialogue.id not in taken]
    others = [number for number in range(len(predicted)) if number not in names]
    if or_in_order and free and len(free) == len(others):
        names.update(zip(others, free, strict=True))
        said += f", and {len(free):,} by position"
    note(f"{said}.", "pairing")
    return [
        Dialogue(names.get(number, f"{dialogue.id} (no gold)"), dialogue.graph)
        for number, dialogue in enumerate(predicted)
    ]


def note_unknown_types(predicted: Iterable[Graph], known: Collection[str], whose: str) -> None:
    """Numbers are the usual case. Each script counts types in its own order, so none is guessed."""
    types = Counter(link.type for graph in predicted for link in graph.links)
    if unknown := [name for name, _ in types.most_common() if name not in known]:
        links = counted(sum(types[name] for name in unknown), "predicted link")
        said = f"Types that are unknown to {whose} count as wrong, in {links}: {listed(unknown)}."
        if any(name.isdigit() for name in unknown):
            said += " Replace the numbers with the types’ names."
        note(said, "types")
