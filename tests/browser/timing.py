"""Keeping tests from outrunning the page, and slowing the page to show where they still do."""

from functools import wraps

from playwright.sync_api import Keyboard, Locator, Mouse, Page, Touchscreen

_ACTIONS = "check click dblclick drag_to fill hover press_sequentially select_option set_input_files tap uncheck"
_READS = "bounding_box evaluate get_attribute inner_text text_content"
_AT_ONCE = {
    Keyboard: "down insert_text press type",
    Locator: "all all_inner_texts all_text_contents count evaluate_all is_visible",
    Mouse: "click dblclick down move",
    Page: "evaluate",
    Touchscreen: "tap",
}
# A request that outlives its page is not held back, since the page's timers end with it.
_SLOW_FETCH = """{
  let state = %d;
  const [send, wait] = [fetch, setTimeout];
  const pause = () => new Promise((done) => wait(done, 400 * ((state = (state * 48271) %% 2147483647) / 2 ** 31) ** 2));
  window.fetch = async (url, options) => {
    if (!options?.keepalive) await pause();
    return send(url, options).finally(pause);
  };
}"""


def wait_for_scripts(patch, browser):
    """Playwright goes on as soon as a new page's HTML arrives, when a key or a click may still find no listener.

    So whatever acts, or reads only once, first waits as `goto` does.
    """

    def page_of(part):
        if isinstance(part, Locator):
            return part.page
        pages = (page for context in browser.contexts for page in context.pages)
        return next(page for page in pages if part in (page, page.keyboard, page.mouse, page.touchscreen))

    def delay(kind, name, *, needs_element):
        method = getattr(kind, name)

        @wraps(method)
        def once_loaded(self, *arguments, **options):
            if needs_element:  # which may be on a page that is yet to come
                self.wait_for(state="attached")
            page_of(self).wait_for_load_state()
            return method(self, *arguments, **options)

        patch.setattr(kind, name, once_loaded)

    for name in f"{_ACTIONS} {_READS}".split():
        delay(Locator, name, needs_element=True)
    for kind, names in _AT_ONCE.items():
        for name in names.split():
            delay(kind, name, needs_element=False)


def slow_down(context, random):
    """Each tab gets a latency of its own, and each call of the API two pauses, so that replies overtake each other."""
    sessions, set_offline = {}, context.set_offline

    def emulate(page, offline=False):
        if page not in sessions:
            sessions[page] = context.new_cdp_session(page)
            sessions[page].send("Network.enable")
        conditions = {"latency": random.uniform(30, 200), "downloadThroughput": -1, "uploadThroughput": -1}
        sessions[page].send("Network.emulateNetworkConditions", {"offline": offline, **conditions})

    def set_both_offline(offline):
        """These conditions outrank Playwright's own."""
        set_offline(offline)
        for page in context.pages:
            emulate(page, offline)

    context.add_init_script(_SLOW_FETCH % random.randrange(1, 2**31 - 1))
    context.on("page", lambda page: emulate(page))
    context.set_offline = set_both_offline
