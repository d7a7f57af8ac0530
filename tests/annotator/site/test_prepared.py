from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from annotator.accounts.models import Membership
from annotator.site.prepared import Prepared
from annotator.site.sessions import SessionStore
from tests.factories import make_member


def test_it_is_built_once_and_answers_as_the_queryset_does(project, django_assert_num_queries):
    built = []

    @Prepared
    def members(name, before, *, active):
        built.append(active)
        rows = Membership.objects.filter(user__username=name, joined__lt=before, user__is_active=active)
        return rows.select_related("user")

    ada, ben = make_member(project, "evaluator", "ada"), make_member(project, "manager", "ben's %s")
    soon = timezone.now() + timedelta(seconds=1)
    with django_assert_num_queries(1):
        [found] = members("ada", soon, active=True)
        assert (found, found.joined, found.user.username) == (ada, ada.joined, "ada")
        assert found.user.is_active is True
    assert members.first("ben's %s", soon, active=True) == ben
    assert members.first("ada", ada.joined, active=True) is None
    assert members("ada", soon, active=False) == []
    assert built == [True, False]


def test_an_expired_session_is_not_loaded_and_its_key_is_not_used_again(db):
    session = SessionStore()
    session["who"] = "ada"
    session.create()
    assert SessionStore(session.session_key).load() == {"who": "ada"}
    Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1))
    late = SessionStore(session.session_key)
    assert (late.load(), late.session_key) == ({}, None)
