"""An import can bring relation types that the project lacks, such as STAC's Background and Parallel."""

from collections.abc import Iterable
from string import ascii_lowercase

from annotator.accounts.models import Project
from annotator.discourse.models import RelationSet
from annotator.discourse.relation_sets import fingerprint, set_relations
from annotator.sdrt.relations import Relation

_COLOURS = ("#7a5c99", "#41798c", "#96573f", "#567a3a", "#a04668")
_LONGEST_NAME, _LONGEST_LABEL = 60, 24  # what the page that edits the set accepts


def add_relation_types(project: Project, names: Iterable[str]) -> tuple[list[str], list[str]]:
    """The types that were added, and those that found no room: each needs a key and a label of its own."""
    before = RelationSet.of(project)
    relations, added, refused = list(before), [], []
    for name in sorted(set(names) - {relation.name for relation in before}):
        label = name.replace("_", " ")[:_LONGEST_LABEL]
        keys = {relation.key for relation in relations}
        words = {word.casefold() for relation in relations for word in (relation.name, relation.label)}
        key = next((sign for sign in name.lower() + ascii_lowercase if sign in set(ascii_lowercase) - keys), None)
        if key is None or len(name) > _LONGEST_NAME or words & {name.casefold(), label.casefold()}:
            refused.append(name)
        else:
            relations.append(Relation(name, label, key, _COLOURS[len(relations) % len(_COLOURS)]))
            added.append(name)
    if added:
        set_relations(project=project, relations=relations, base=fingerprint(before))
    return added, refused
