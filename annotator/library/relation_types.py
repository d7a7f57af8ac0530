"""An import can bring relation types that the project lacks, such as STAC's Background."""

from collections.abc import Iterable
from string import ascii_lowercase

from annotator.accounts.models import Project
from annotator.discourse.models import RelationSet
from annotator.discourse.relation_sets import fingerprint, set_relations
from annotator.sdrt.relations import Relation

_COLOURS = ("#7a5c99", "#41798c", "#96573f", "#567a3a", "#a04668")
# What the page that edits the set accepts.
_LONGEST_NAME = 60
_LONGEST_LABEL = 24


def add_relation_types(project: Project, names: Iterable[str]) -> tuple[list[str], list[str]]:
    """The types added, and those that found no room: each needs a key and a label of its own."""
    before = RelationSet.of(project)
    relations = list(before)
    added = []
    refused = []
    for name in sorted(set(names) - {relation.name for relation in before}):
        label = name.replace("_", " ")[:_LONGEST_LABEL]
        free_keys = set(ascii_lowercase) - {relation.key for relation in relations}
        key = next((sign for sign in name.lower() + ascii_lowercase if sign in free_keys), None)
        words = {word.casefold() for each in relations for word in (each.name, each.label)}
        if key is None or len(name) > _LONGEST_NAME or words & {name.casefold(), label.casefold()}:
            refused.append(name)
        else:
            relations.append(Relation(name, label, key, _COLOURS[len(relations) % len(_COLOURS)]))
            added.append(name)
    if added:
        set_relations(project=project, relations=relations, base=fingerprint(before))
    return added, refused
