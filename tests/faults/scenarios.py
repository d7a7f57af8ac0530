"""What both kinds of installation must withstand."""

from concurrent.futures import ThreadPoolExecutor

from tests.faults.crowd import Crowd


def fifty_at_once(installation):
    crowd = Crowd(installation.webs, evaluators=50, scenarios=40)
    with ThreadPoolExecutor(50) as threads:
        list(threads.map(crowd.evaluate, crowd.scene["evaluators"]))
    assert crowd.outages == []
    assert crowd.check()["judges"] == [3] * 40
    assert len(crowd.judgments) == 120


def backup_while_working(installation, file, elsewhere):
    """The copy holds all that was acknowledged before the backup began, and no write by halves."""
    crowd = Crowd(installation.webs)
    with crowd.at_work():
        before = list(crowd.judgments)
        installation.webs[0].run("backup", file)
    assert crowd.outages == []
    elsewhere.run("restore", file)
    copy = crowd.stored(elsewhere)
    assert all(judgment in copy["judgments"] for judgment in before)
    assert all(judgment in crowd.judgments for judgment in copy["judgments"])
    assert copy["edits"] == crowd.edits[: len(copy["edits"])]
    return crowd
