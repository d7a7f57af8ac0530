from annotator.accounts.models import Project
from annotator.discourse.models import RelationSet


class Labels(dict[str, str]):
    """Relation types as pages show them. A type that has left the project's set keeps its name."""

    def __init__(self, project: Project) -> None:
        super().__init__((relation.name, relation.label) for relation in RelationSet.of(project))

    def __missing__(self, name: str) -> str:
        return name
