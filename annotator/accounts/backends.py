"""Django's sign-in by password, with the query that starts every request prepared."""

from django.contrib.auth.backends import ModelBackend
from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.site.prepared import Blank, Prepared

BACKEND = "annotator.accounts.backends.Backend"


@Prepared
def _active_user(pk: Blank) -> QuerySet[User]:
    return User.objects.filter(pk=pk, is_active=True)


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return _active_user.first(user_id)
