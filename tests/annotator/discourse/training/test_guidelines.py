from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotator.accounts.access import url
from annotator.discourse.campaigns.reviewing import approve, start_review
from annotator.discourse.guidelines.files import guideline_files
from annotator.discourse.guidelines.pictures import forget_unused_pictures
from annotator.storage.models import StoredFile
from tests.annotator.discourse.campaigns.scenes import annotate, draw, graphs_of, hand_over, make_campaign, make_team
from tests.annotator.discourse.training.school import GOLD, HALF, School, get, landing, post, refusal
from tests.factories import client_for
from tests.pictures import picture


def upload(manager, **options):
    file = SimpleUploadedFile("arch.png", picture(**options))
    return client_for(manager).post(url("api-guidelines-pictures", manager.project), {"file": file}).json()["source"]


def test_guidelines_are_versioned_and_each_submission_records_its_version(manager):
    school = School(manager, gold=0)
    anna, ben = school.team
    source = upload(manager)
    upload(manager, colour="red")
    campaign = make_campaign(manager, school.team, guidelines=f"# Links\n<script>x</script> ![An arch]({source})")
    [hers], [his] = (graphs_of(campaign, member) for member in school.team)
    shown = get(anna, "api-guidelines", campaign.pk).json()
    assert (shown["version"], shown["read"]) == (1, 0)
    assert "<h3>Links</h3>" in shown["html"]
    assert "<script>" not in shown["html"]
    assert client_for(anna).get(shown["html"].split('src="')[1].split('"')[0])["Content-Type"] == "image/png"
    assert get(make_team(school.project, "stranger")[0], "api-guidelines", campaign.pk).status_code == 404
    get(anna, "campaign-guidelines", campaign.pk)
    annotate(anna, hers, *GOLD)

    def rewrite(base, text):
        return post(manager, "api-guidelines", campaign.pk, base=base, text=text)

    assert [rewrite(1, "Be brief.").json() for _ in range(2)] == [{"version": 2}] * 2
    assert refusal(rewrite(1, "Be long."))[0] == 409
    assert "Only uploaded pictures" in refusal(rewrite(2, "![x](https://example.org/x.png)"))[1]
    late = post(manager, "edit-guidelines", campaign.pk, base=1, text="Be long.").text
    assert "Be long.</textarea>" in late
    assert "Be brief.</ins>" in late
    assert 'name="base" value="2"' in late
    assert "have changed since you read them" in get(anna, "campaign-work", campaign.pk).text
    post(anna, "api-guidelines-read", campaign.pk, version=2)
    assert "have changed" not in get(anna, "campaign-work", campaign.pk).text

    annotate(ben, his, *GOLD)
    [dialogue] = get(manager, "api-campaign", campaign.pk).json()["dialogues"]
    assert [each["guidelines"] for each in dialogue["annotations"]] == [1, 2]
    assert get(anna, "api-handovers", hers.pk).json()["results"][0]["guidelines"] == 1
    assert "Links" in get(anna, "api-guidelines", campaign.pk, version=1).json()["text"]
    assert get(anna, "api-guidelines", campaign.pk, version="²").status_code == 404

    StoredFile.objects.update(created=timezone.now() - timedelta(days=30))
    forget_unused_pictures()
    files, name = guideline_files(campaign), source.removeprefix("picture:")
    assert set(files) == {"guidelines.md", "versions/1.md", f"pictures/{name}"}
    assert f"(../pictures/{name})" in files["versions/1.md"].decode()
    assert StoredFile.objects.count() == 1


def test_a_settled_dispute_becomes_an_example_that_gives_no_dialogue_away(manager):
    school = School(manager, work=2, gold=0, names=("anna", "ben", "cleo"))
    anna, ben, cleo = school.team
    rita = school.rita
    campaign = make_campaign(manager, [anna, ben], number=1)
    campaign.annotators.add(cleo.user)
    annotate(anna, graphs_of(campaign, anna)[0], *HALF)
    annotate(ben, graphs_of(campaign, ben)[0], *GOLD)
    review = start_review(member=rita, item=campaign.entries[0])

    def add(unit="u3"):
        return post(rita, "api-examples", review.pk, key=unit, unit=unit, reason="A *new* episode.")

    assert "no settled dispute" in refusal(add())[1]
    draw(rita, review, *GOLD)
    assert [each["unit"] for each in get(rita, "api-examples", review.pk).json()["results"]] == ["u3"]
    assert "Add unit 3" in get(rita, "add-example", review.pk).text
    assert "no settled dispute" in refusal(add("u1"))[1]
    assert "no settled dispute" in landing(rita, "add-example", review.pk, key="k", unit="u1")
    assert [add().json() for _ in range(2)] == [{"version": 1}] * 2

    def examples(member, of=campaign):
        shown = get(member, "api-guidelines", of.pk).json()
        return len(shown["examples"]), shown["held_back"]

    [example] = get(cleo, "api-guidelines", campaign.pk).json()["examples"]
    right, wrong = (line for line in example["text"].splitlines() if line.startswith("**"))
    assert set(right.removeprefix("**Right:** ").split("; ")) == {"Narration from 0", "Elaboration from 2"}
    assert set(wrong.removeprefix("**Not:** ").split("; ")) == {"Narration from 1", "Contrast from 2"}
    assert "<em>new</em>" in example["html"]
    assert "anna" not in example["text"]
    assert examples(anna) == (0, 1)
    hand_over(approve, rita, review)
    assert examples(anna) == (1, 0)

    # An edit that began before the example came keeps it.
    assert post(manager, "api-guidelines", campaign.pk, base=0, text="Be brief.").json() == {"version": 2}
    second = make_campaign(manager, [cleo], start="campaign", follows=campaign.pk)
    assert get(cleo, "api-guidelines", second.pk).json()["text"] == "Be brief."
    assert (examples(cleo), examples(cleo, second), examples(rita, second)) == ((1, 0),) * 3  # she starts from it
    blank = make_campaign(manager, [ben], start="campaign", follows=campaign.pk, blank_share=1)
    assert (examples(ben), examples(ben, blank)) == ((0, 1), (0, 1))
    post(manager, "edit-guidelines", campaign.pk, base=2, text="Be brief.", drop=example["key"])
    assert (examples(rita), examples(rita, second)) == ((0, 0), (1, 0))
