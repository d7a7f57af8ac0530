"""The fault tests' own checks can fail."""

import pytest

from tests.faults.crowd import check_jobs

DONE = [1, "done", "", 0]
CUT_OFF = [2, "failed", "This job was cut off 3 times.", 40]


@pytest.mark.parametrize(
    "jobs",
    [[CUT_OFF], [CUT_OFF] * 5, [DONE, CUT_OFF], [[1, "done", "", 1]], [DONE, DONE, [3, "failed", "A bug", 0]]],
)
def test_jobs_that_did_not_do_their_work_fail_the_check(jobs):
    check_jobs([DONE, DONE, CUT_OFF])
    with pytest.raises(AssertionError):
        check_jobs(jobs)
