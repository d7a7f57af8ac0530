"""Naming one of a project's corpora, in a command, a request or a form."""

from annotator.accounts.models import Project
from annotator.corpus.models import Corpus
from annotator.errors import UserError
from annotator.spelling import caseless
from annotator.wording import listed


def corpora_of(project: Project) -> list[Corpus]:
    """By name, and the demo's last."""
    return sorted(project.corpora.all(), key=lambda each: (bool(each.demo_id), caseless(each.name)))


def find_corpus(project: Project, wanted: str) -> Corpus:
    """By its name, or else by its key. Case does not matter."""
    corpora = corpora_of(project)
    known = {caseless(each.key): each for each in corpora}
    known |= {caseless(each.name): each for each in corpora}
    if found := known.get(caseless(wanted)):
        return found
    names = listed(each.name for each in corpora)
    cure = f"It has {names}." if corpora else "Import one first."
    raise UserError(f"This project has no corpus called “{wanted[:100]}”. {cure}")


def corpus_choices(project: Project) -> list[tuple[str, str]]:
    """For a select. The first is blank and means all, and the demo's is left out."""
    names = [each.name for each in corpora_of(project) if not each.demo_id]
    return [("", "All corpora"), *((name, name) for name in names)]
