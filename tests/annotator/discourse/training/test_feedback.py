from annotator.accounts.next_steps import next_steps
from annotator.assignments.pools import set_state
from annotator.discourse.campaigns.reviewing import approve, send_back, start_review
from annotator.discourse.comments import NewComment, add_comment
from annotator.discourse.training.plans import Training
from tests.annotator.discourse.campaigns.scenes import annotate, draw, graphs_of, hand_over, make_campaign
from tests.annotator.discourse.training.school import GOLD, HALF, School, get, landing, of_purpose, post, refusal

NOT_YET = (409, "This dialogue has not been approved yet.")


def remark(member, stored, text):
    add_comment(member=member, stored=stored, comment=NewComment(text, "u3", text))


def unread(member):
    return [step.note for step in next_steps(member) if step.action == "Read"]


def test_annotators_see_the_approved_graph_only_while_it_is_safe_to(manager):
    school = School(manager, gold=0, names=("anna", "benedict"))
    anna, ben, rita = school.anna, school.ben, school.rita
    campaign = make_campaign(manager, school.team, rounds=2)
    item, [hers], [his] = campaign.entries[0], graphs_of(campaign, anna), graphs_of(campaign, ben)
    remark(anna, hers, "My doubt")
    remark(ben, his, "His doubt")
    annotate(anna, hers, *HALF)
    annotate(ben, his, *GOLD)
    remark(rita, his, "For him alone")

    def look():
        return get(anna, "api-differences", hers.pk)

    assert refusal(look()) == NOT_YET
    first = start_review(member=rita, item=item)
    remark(rita, first, "From round one")
    draw(rita, first, *GOLD)
    hand_over(approve, rita, first)
    assert refusal(look()) == NOT_YET
    assert refusal(post(anna, "api-replies", hers.pk, key="k", text="Why?")) == NOT_YET
    last = start_review(member=rita, item=item)
    hand_over(approve, rita, last, "Well <b>done</b>")

    found = look().json()
    assert (found["against"], found["links"]["f1"]) == ("approved", 0.5)
    assert [each["text"] for each in found["units"][3]["remarks"]] == ["My doubt", "From round one"]
    page = get(anna, "graph-differences", hers.pk).text
    assert "Well &lt;b&gt;done" in page
    assert "benedict" not in page + look().text
    for route, pk in (("api-differences", his.pk), ("api-graph", last.pk), ("graph-differences", his.pk)):
        assert get(anna, route, pk).status_code == 404

    assert "A reply needs some text." in landing(anna, "graph-replies", hers.pk, key="k", text=" ")
    for _ in range(2):
        post(anna, "api-replies", hers.pk, key="k", text="Why?", unit="u3")
    get(manager, "graph-differences", hers.pk)  # which does not hide it from the reviewer
    assert (unread(rita), unread(manager), unread(anna)) == (["You have 1 unread reply."], [], [])
    assert "Why?" in get(rita, "graph-differences", hers.pk).text
    post(rita, "graph-replies", hers.pk, key="answer", text="Because.", unit="u3")
    assert (unread(rita), unread(anna)) == ([], ["You have 1 unread reply."])
    assert [(each["text"], each["new"]) for each in look().json()["units"][3]["remarks"][2:]] == [
        ("Why?", False),
        ("Because.", True),
    ]
    assert unread(anna) == []
    assert "Why?" not in get(ben, "api-differences", his.pk).text

    other = make_campaign(manager, [anna])
    assert "in another campaign" in refusal(look())[1]
    set_state(pool=other, state="closed")
    assert look().status_code == 200
    post(manager, "api-campaign-feedback", campaign.pk, shown=False)
    assert "does not show approved graphs" in get(anna, "graph-differences", hers.pk).text
    assert "those that are already written" in get(manager, "campaign-training", campaign.pk).text
    post(manager, "campaign-feedback", campaign.pk, show="")
    assert look().status_code == 200
    hand_over(send_back, rita, his, "Again")
    assert refusal(look()) == NOT_YET


def notes(member):
    return [step.note for step in next_steps(member) if step.own]


def test_annotators_are_told_of_feedback_and_keep_it_through_a_second_pass_and_the_end(manager):
    school = School(manager, gold=0)
    anna, ben, rita = school.anna, school.ben, school.rita
    campaign = make_campaign(manager, school.team)
    hers, his = (graphs_of(campaign, member)[0] for member in school.team)
    annotate(anna, hers, *HALF)
    annotate(ben, his, *GOLD)
    assert "approved" not in notes(anna)[0]
    school.approved(campaign.entries[0], *GOLD)
    assert notes(anna)[0].endswith("See how yours differ from 1 approved graph.")
    for stored in (hers, his):
        post(rita, "api-replies", stored.pk, key="k", text="See unit 3.")

    # She is given the approved graph anyway. He is to do without it.
    for member, share in ((anna, 0), (ben, 1)):
        make_campaign(manager, [member], start="campaign", follows=campaign.pk, blank_share=share)
    assert (unread(anna), unread(ben)) == (["You have 1 unread reply."], [])
    assert get(anna, "api-differences", hers.pk).status_code == 200
    assert get(ben, "api-differences", his.pk).status_code == 409
    assert "once you have submitted it in your other campaign" in get(ben, "campaign-work", campaign.pk).text

    set_state(pool=campaign, state="closed")
    assert "This campaign has ended. See how yours differ from 1 approved graph." in notes(anna)
    post(manager, "api-campaign-feedback", campaign.pk, shown=False)
    assert notes(anna) == ["Correct discourse graphs. 1 to do, 0 submitted."]
    assert "cannot reply here" in refusal(post(rita, "api-replies", hers.pk, key="l", text="More"))[1]


def test_no_reply_gives_a_check_away_or_leads_nowhere(manager):
    school = School(manager)
    anna, ben, rita = school.anna, school.ben, school.rita
    campaign = make_campaign(manager, school.team, split="test", training=Training(mixed_in=1))
    [check], [work] = (of_purpose(campaign, anna, purpose) for purpose in ("check", "work"))
    annotate(anna, check, *HALF)
    assert "<textarea" not in get(rita, "graph-differences", check.pk).text
    assert refusal(post(rita, "api-replies", check.pk, key="k", text="Why?")) == (
        409,
        "anna is not shown these differences, so you cannot reply here.",
    )

    [his] = of_purpose(campaign, ben, "work")
    annotate(anna, work, *HALF)
    annotate(ben, his, *GOLD)
    school.approved(campaign.entries[0], *GOLD)
    post(rita, "api-replies", work.pk, key="k", text="Why?")
    assert len(unread(anna)) == 1
    hand_over(send_back, rita, his, "Again")
    assert unread(anna) == []
