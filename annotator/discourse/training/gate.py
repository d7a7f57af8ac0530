"""Keeping the real work shut until an annotator's training is done."""

from annotator.assignments.models import Assignment
from annotator.discourse.models import Entry, Trainee

HELD_BACK: dict[str, str] = {
    Trainee.State.TRAINING: "This dialogue opens when you have finished the training round.",
    Trainee.State.FAILED: "You have yet to reach the pass mark. A manager decides what comes next.",
}


def why_held_back(assignment: Assignment) -> str | None:
    """It makes no query for a campaign with no training round."""
    campaign = assignment.item.pool.campaign
    if not campaign.training.round:
        return None
    trainees = Trainee.objects.filter(campaign=campaign, user=assignment.user_id)
    reason = HELD_BACK.get(trainees.values_list("state", flat=True).first() or "")
    training = Entry.objects.filter(pk=assignment.item_id, purpose=Entry.Purpose.TRAINING)
    return None if reason is None or training.exists() else reason
