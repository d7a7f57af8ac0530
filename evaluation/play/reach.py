"""Whether a person's session reaches a room."""

from annotator.accounts.models import User
from evaluation.play.models import Room
from evaluation.studies.crowd_sessions import followed_by


def reaches(user: User, room: Room) -> bool:
    """A participant id is no secret, so a guest must have followed this room's link."""
    return not user.is_guest or room.pk in followed_by(user)
