import pytest

from annotator.assignments.slots import pool_transaction
from annotator.errors import ConflictError


def test_a_write_that_waited_while_its_pool_was_deleted_is_told_so(project):
    pool = project.pools.create(kind="study", name="Pilot", overlap=1, seed=1)
    project.pools.all().delete()
    with pytest.raises(ConflictError, match="“Pilot” has just been deleted"), pool_transaction(pool):
        pass
