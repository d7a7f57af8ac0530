from annotator.accounts.next_steps import next_steps
from annotator.assignments.pools import set_state
from annotator.discourse.campaigns.reviewing import approve, send_back, start_review
from annotator.discourse.comments import NewComment, add_comment
from tests.annotator.discourse.campaigns.scenes import annotate, draw, graphs_of, hand_over, make_campaign
from tests.annotator.discourse.training.school import GOLD, HALF, School, get, post, refusal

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
    post(manager, "campaign-feedback", campaign.pk, show="")
    assert look().status_code == 200
    hand_over(send_back, rita, his, "Again")
    assert refusal(look()) == NOT_YET
