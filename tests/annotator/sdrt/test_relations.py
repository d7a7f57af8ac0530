from annotator.sdrt.relations import default_relations
from tests.corpora import msdc


def test_each_type_has_its_own_key_with_guidance_and_an_example():
    relations = default_relations()
    assert len({relation.key for relation in relations}) == 16
    assert all(relation.guidance and relation.example for relation in relations)


def test_the_expected_kinds_are_those_that_the_corpus_shows():
    seen = set()
    for dialogue in (*msdc("TRAIN_307"), *msdc("VAL_100"), *msdc("DEV_32")):
        kinds = {unit.id: "action" if unit.is_action else "speech" for unit in dialogue.graph.units}
        seen |= {(link.type, f"{kinds[link.source]}-{kinds[link.target]}") for link in dialogue.graph.links}
    assert seen == {(relation.name, kinds) for relation in default_relations() for kinds in relation.kinds}
