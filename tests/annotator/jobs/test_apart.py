"""Work in a child process."""

import os

import pytest

from annotator.errors import InputError
from annotator.jobs.apart import CutOffError, apart
from annotator.jobs.catalogue import StoppedError
from annotator.notes import taking_notes
from tests.annotator.jobs import child_work


def test_it_runs_elsewhere_on_the_same_database_and_reports_back(transactional_db, project):
    stages, notes = [], []
    with taking_notes(notes.append):
        process, slugs = apart(child_work.look_around, lambda *said: stages.append(said))
    assert process != os.getpid()
    assert (slugs, notes) == (["main"], ["Nothing to see."])
    assert ("Looking", 1, 2) in stages


def test_a_refusal_keeps_its_kind_and_its_words(transactional_db):
    with pytest.raises(InputError, match=r"^a\.csv, row 2: it is empty\.$"):
        apart(child_work.refuse)


def test_a_child_that_is_killed_is_reported(transactional_db):
    with pytest.raises(CutOffError, match="run out of memory"):
        apart(child_work.die)


def test_cancelling_ends_a_child_in_the_middle_of_a_step(transactional_db):
    children = []

    def cancel(stage, done, total):
        children.extend([done] if stage else [])
        if len(children) == 2:  # the work itself reports only once
            raise StoppedError

    with pytest.raises(StoppedError):
        apart(child_work.linger, cancel)
    with pytest.raises(ProcessLookupError):
        os.kill(children[0], 0)
