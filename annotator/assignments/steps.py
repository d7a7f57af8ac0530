"""What the home page tells a manager whose project still lacks a corpus, work or people."""

from collections.abc import Iterator

from annotator.accounts.access import url
from annotator.accounts.models import Membership
from annotator.accounts.next_steps import Step, Urgency, source
from annotator.assignments.models import Pool


@source
def setting_up(member: Membership) -> Iterator[Step]:
    if not member.manages:
        return
    project = member.project
    has_corpus = project.games.real().exists()
    alone = project.members.count() == 1
    kinds = set(project.pools.filter(demo=None).values_list("kind", flat=True))

    def step(title: str, note: str, action: str, route: str, *, needed: bool) -> Step:
        urgency = Urgency.START if needed else Urgency.OPTIONAL
        return Step(title=title, note=note, action=action, url=url(route, project), urgency=urgency)

    if not has_corpus:
        note = (
            "Studies and campaigns draw on the Minecraft Dialogue Corpus and its discourse graphs."
        )
        yield step("Bring in the corpus", note, "Import a corpus", "import", needed=True)
    if has_corpus and Pool.Kind.STUDY not in kinds:
        note = "Evaluators judge, blind, what your systems would say next."
        yield step("Run a study", note, "New study", "new-study", needed=not kinds)
    if has_corpus and Pool.Kind.CAMPAIGN not in kinds:
        note = "Annotators correct discourse graphs, and reviewers settle where they differ."
        yield step("Run a campaign", note, "New campaign", "new-campaign", needed=not kinds)
    if alone:
        note = "You are the only member. Each evaluator, annotator or reviewer joins by a link."
        yield step("Bring in your team", note, "Invite people", "people", needed=True)
