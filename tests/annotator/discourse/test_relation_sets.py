import pytest

from annotator.accounts.access import url
from annotator.discourse.models import RelationSet
from annotator.sdrt.relations import Relation, default_relations
from tests.factories import client_for, make_member, make_project

PARALLEL = {"form-16-name": "Parallel", "form-16-label": "Parallel", "form-16-key": "P"}


def as_shown(member):
    """What a browser would post of the untouched page."""
    context = client_for(member).get(url("relations", member.project)).context
    fields = (field for form in (context["rows"].management_form, *context["rows"]) for field in form)
    return {"base": context["base"]} | {field.html_name: field.value() for field in fields if field.value() is not None}


def save(member, data):
    return client_for(member).post(url("relations", member.project), data)


def test_types_are_added_changed_removed_and_reset(project, manager):
    changes = PARALLEL | {"form-0-label": "Outcome", "form-1-DELETE": "on"}
    assert save(manager, as_shown(manager) | changes).status_code == 302
    first, *middle, last = RelationSet.of(project)
    result = default_relations()[0]
    assert (first.label, first.example, first.kinds) == ("Outcome", result.example, result.kinds)
    assert [relation.name for relation in middle] == [relation.name for relation in default_relations()[2:]]
    assert last == Relation("Parallel", "Parallel", "p", "#6e6e78")
    assert RelationSet.of(make_project()) == default_relations()
    save(manager, as_shown(manager) | {"reset": ""})
    assert RelationSet.of(project) == default_relations()


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"form-16-key": "r"}, 400, "Two types have the key “r”"),
        ({"form-16-key": "7"}, 400, "Use a letter"),
        ({"form-16-colour": "url(x)"}, 400, "Enter a valid value"),
        ({"base": "stale"}, 409, "meanwhile"),
    ],
)
def test_a_refused_set_stays_on_the_page(project, manager, change, status, message):
    response = save(manager, as_shown(manager) | PARALLEL | change)
    assert response.status_code == status
    assert message in response.text
    assert 'value="Parallel"' in response.text
    assert RelationSet.of(project) == default_relations()


def test_a_post_with_no_fields_is_refused(manager):
    assert save(manager, {}).status_code == 400


def test_only_the_projects_managers_edit_the_set(project, manager):
    data = as_shown(manager) | PARALLEL
    assert save(make_member(project, "reviewer"), data).status_code == 403
    assert client_for(make_member(make_project(), "manager")).post(url("relations", project), data).status_code == 404
    assert RelationSet.of(project) == default_relations()


def test_mending_a_typo_does_not_overwrite_what_another_manager_saved_meanwhile(project, manager):
    opened = as_shown(manager)
    save(make_member(project, "manager"), opened | {"form-0-label": "Outcome"})
    base = save(manager, opened | PARALLEL | {"form-16-key": "7"}).context["base"]
    warned = save(manager, opened | PARALLEL | {"base": base})
    assert (warned.status_code, RelationSet.of(project)[0].label) == (409, "Outcome")
    assert save(manager, opened | PARALLEL | {"base": warned.context["base"]}).status_code == 302
