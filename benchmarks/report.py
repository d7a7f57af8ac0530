"""Time a study's report, on simulated judgments under the full rubric, in a new SQLite database.

Usage: python -m benchmarks.report [SCENARIOS...]
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import django
from django.conf import settings

from annotator.rubrics.rubric import full_rubric
from benchmarks.simulation import simulated_record
from evaluation.protocol.record import Record

if TYPE_CHECKING:
    from annotator.accounts.models import Project
    from evaluation.studies.models import Study


def _store(project: "Project", record: Record) -> "Study":
    """In bulk, since judging 10,000 scenarios through the pages' functions takes far longer than the report."""
    from annotator.accounts.models import User
    from annotator.assignments.models import Assignment, Item
    from annotator.demo_games import demo_games
    from annotator.formats.material import Material
    from annotator.library.importing import store_material
    from evaluation.studies.models import Candidate, Judgment, Participant, Scenario, Sheet, Shown, Study

    material, played = Material(), demo_games()[0]
    for target in {scenario.target for scenario in record.scenarios}:
        material.logs[f"B1-A2-C{target[1:]}-1000"], material.targets[f"C{target[1:]}"] = played.events, played.target
    store_material(project=project, material=material)
    games = {f"T{game.name.split('-')[2][1:]}": game for game in project.games.all()}
    study = Study(project=project, kind="study", name="Simulated", state="open", overlap=3, seed=1)
    study.design = record.study.design
    study.save()
    items = Item.objects.bulk_create(
        Item(pool=study, position=each.id, game=games[each.target], moment=1) for each in record.scenarios
    )
    scenarios = Scenario.objects.bulk_create(
        Scenario(item=item, study=study, version=item.game.version, utterance=s.id, stage=s.stage, before=s.before)
        for item, s in zip(items, record.scenarios, strict=True)
    )
    shown = Shown.objects.bulk_create(
        Shown(scenario=scenarios[i.scenario], position=0, text=i.text) for i in record.items
    )
    Candidate.objects.bulk_create(
        Candidate(study=study, system=name, game=items[i.scenario].game, utterance=i.scenario, text=text, shown=row)
        for i, row in zip(record.items, shown, strict=True)
        for name, text in i.originals.items()
    )
    people = {
        each.name: Participant.objects.create(
            study=study, number=n, user=User.objects.create(username=f"{study.pk}-{n}")
        )
        for n, each in enumerate(record.evaluators, 1)
    }
    assignments = Assignment.objects.bulk_create(
        Assignment(item=items[each.scenario], user=people[each.evaluator].user, slot=n % 3, state="done")
        for n, each in enumerate(record.judgments)
    )
    sheets = Sheet.objects.bulk_create(
        Sheet(
            assignment=row,
            participant=people[each.evaluator],
            number=n,
            order=[shown[pk - 1].pk for pk in each.order],
            revision=1,
        )
        for n, (row, each) in enumerate(zip(assignments, record.judgments, strict=True))
    )
    Judgment.objects.bulk_create(
        Judgment(sheet=sheet, revision=1, key="k", answers=each.answers, seconds=each.seconds, unblinded=False)
        for sheet, each in zip(sheets, record.judgments, strict=True)
    )
    return study


def _time(name: str, work: Callable[[], object]) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    print(f"  {name:<32} {time.perf_counter() - wall:6.2f} s, {time.process_time() - cpu:6.2f} s of CPU", flush=True)


def _run_jobs() -> None:
    from annotator.jobs import running
    from annotator.jobs.models import Queue, Worker

    worker = Worker.objects.create(name="benchmark")
    while job := running.claim_next(worker, Queue.RESULTS):
        _time(job.title[:32], partial(running.run, job))
    worker.delete()


def measure(scenarios: int) -> None:
    from django.test import Client

    from annotator.accounts.access import url
    from annotator.accounts.models import Project, User
    from annotator.progress import silent
    from evaluation.reports.reporting import report_of

    project = Project.objects.create(slug=f"size-{scenarios}", name="Benchmark")
    evaluators, targets = max(3, scenarios // 100), min(157, scenarios // 3)
    record = simulated_record(1, scenarios=scenarios, targets=targets, evaluators=evaluators, rubric=full_rubric())
    study, client = _store(project, record), Client(SERVER_NAME="localhost")
    client.force_login(project.members.create(user=User.objects.create(username=project.slug), role="manager").user)

    def get(route: str, *arguments: str) -> None:
        if (status := client.get(url(route, project, study.pk, *arguments)).status_code) != 200:
            raise RuntimeError(f"{route} answered {status}.")

    print(f"{scenarios:,} scenarios, {len(record.judgments):,} judgments, {evaluators} evaluators, {targets} targets")
    client.get(url("home", project))  # loads the URLs and the templates, as a running server has
    if not report_of(study).is_small:
        _time("the job", partial(report_of(study).store, silent))
    _time("the report page", partial(get, "study-report"))
    get("study-items")
    _run_jobs()
    _time("the list of items", partial(get, "study-items"))
    for file in ("judgments.csv", "statistics.xlsx", "bundle.zip"):
        _time(file, partial(get, "study-export", file))
    if sys.platform != "win32":
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        print(f"  peak memory, with the simulation: {peak:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", type=int, nargs="*", default=[100, 10_000])
    sizes = parser.parse_args().scenarios
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"BLOCKTALK_HOME": home, "DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "annotator.site.settings"}
        django.setup()
        from annotator.site.database import prepare_database

        prepare_database()
        settings.STATIC_ROOT.mkdir(parents=True)  # or WhiteNoise warns
        for scenarios in sizes:
            measure(scenarios)


if __name__ == "__main__":
    main()
