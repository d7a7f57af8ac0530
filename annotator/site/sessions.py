"""Django's database sessions, with the query that starts every request prepared."""

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from annotator.site.prepared import Blank, Prepared


@Prepared
def _data(key: Blank, now: Blank) -> QuerySet[Session, tuple[str]]:
    return Session.objects.filter(session_key=key, expire_date__gt=now).values_list("session_data")


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, object]:
        found = _data.first(self.session_key or "", timezone.now())
        return self.decode(found[0]) if found else super().load()  # which also forgets the key
