"""The outbox alone, against answers that Blocktalk never gives."""

import pytest

pytest_plugins = ["tests.browser.bare_page"]

PUSH = """async (url) => {
  const outbox = (await import("/js/lib/outbox.js")).outboxOf(url);
  outbox.push({ url, body: { key: "k" } });
  await new Promise((resolve) => outbox.subscribe(resolve));
  const found = [outbox.waiting.length, outbox.trouble?.message];
  outbox.drop(outbox.writes);
  return found;
}"""


@pytest.mark.parametrize("kind", ["text/html", "application/json"])
def test_a_write_that_a_networks_sign_in_page_answers_still_waits(bare_page, kind):
    bare_page.route(f"**/{kind}", lambda route: route.fulfill(body="<h1>Hotel Wi-Fi</h1>", content_type=kind))
    assert bare_page.evaluate(PUSH, f"/{kind}") == [1, "The server cannot be reached."]
