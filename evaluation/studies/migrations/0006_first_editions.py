from django.db import migrations


def give_editions(apps, schema_editor):
    for study in apps.get_model("studies", "Study").objects.all():
        scenarios = study.scenarios.all()
        sample = study.editions.create(system="", live=True, size=scenarios.count())
        scenarios.update(edition=sample)
        systems = study.design_data.get("systems", [])
        names = {system["name"] for system in systems if system["source"] != "corpus"}
        for name in sorted(names | set(study.candidates.values_list("system", flat=True))):
            edition = study.editions.create(system=name, live=True)
            study.candidates.filter(system=name).update(edition=edition)
        listed = {}
        for game, utterance in study.listed:
            listed.setdefault(game, []).append(utterance)
        study.listed = listed
        study.save(update_fields=["listed"])


class Migration(migrations.Migration):
    dependencies = [("studies", "0005_editions")]

    operations = [migrations.RunPython(give_editions, migrations.RunPython.noop)]
