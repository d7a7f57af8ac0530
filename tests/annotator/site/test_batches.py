"""Many rows are written in short transactions, between which others write."""

import threading
import time

import pytest
from django.db import connection

from annotator.accounts.models import Project
from annotator.site.batches import BATCH_SECONDS, delete_in_batches, write_in_batches


def test_rows_are_made_outside_the_transactions_and_written_in_order(transactional_db):
    made_inside, batches = [], []

    def rows():
        for number in range(100):
            made_inside.append(connection.in_atomic_block)
            yield number

    write_in_batches(rows(), lambda batch: batches.append((batch, connection.in_atomic_block)))
    assert [number for batch, _ in batches for number in batch] == list(range(100))
    assert len(batches) > 1
    assert all(inside for _, inside in batches)
    assert not any(made_inside)


def test_slow_rows_go_one_at_a_time(transactional_db):
    sizes = []

    def write(batch):
        sizes.append(len(batch))
        time.sleep(BATCH_SECONDS * len(batch))

    write_in_batches(range(11), write)
    assert sizes[1:] == [1, 1, 1]


def test_a_batch_that_fails_leaves_the_earlier_ones(transactional_db):
    def write(batch):
        Project.objects.bulk_create(Project(name="p", slug=f"p{number}") for number in batch)
        if batch[0]:
            raise ValueError("the second batch")

    with pytest.raises(ValueError, match="the second batch"):
        write_in_batches(range(100), write)
    assert Project.objects.filter(name="p").count() == 8


def test_another_writer_gets_in_before_the_batches_end(transactional_db):
    saved = threading.Event()

    def save():
        Project.objects.create(name="other", slug="other")
        connection.close()
        saved.set()

    def rows():
        for number in range(400):
            if saved.is_set():
                return
            yield number
        pytest.fail("The other writer never got the lock.")

    def write(batch):
        Project.objects.create(name="p", slug=f"p{batch[0]}")
        if batch[0] == 0:
            other.start()
        time.sleep(BATCH_SECONDS)

    other = threading.Thread(target=save)
    write_in_batches(rows(), write)
    other.join()
    assert Project.objects.filter(slug="other").exists()


def test_deleting_takes_only_the_chosen_rows(transactional_db):
    Project.objects.bulk_create(Project(name=f"p{number % 2}", slug=f"p{number}") for number in range(60))
    delete_in_batches(Project.objects.filter(name="p1"))
    assert list(Project.objects.filter(name__startswith="p").values_list("name", flat=True)) == ["p0"] * 30
