"""A simulated person who takes seeded random steps in several tabs, on a network that comes and goes."""

from collections import Counter
from contextlib import suppress
from random import Random

from playwright.sync_api import Error

from tests.server import PASSWORD

API = "**/api/v1/**"
MOST_TABS = 3
PAUSES_MS = (0, 0, 0, 10, 40, 150, 400)

# Retries and typing pauses run ten times as fast, so that a short sequence meets them.
QUICK_TIMERS = "{ const wait = setTimeout; window.setTimeout = (run, ms = 0, ...rest) => wait(run, ms / 10, ...rest); }"
PRESS = """(key, more) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, ...more }))"""


class Wanderer:
    """A subclass has `work`, which makes one move on its screen, `check_saved` and `finish`."""

    def __init__(self, site, page, seed, address):
        self.site, self.address, self.name = site, address, f"walker-{seed}"
        self.random, self.context = Random(seed), page.context
        self.network, self.signed_in = "online", True
        self.log, self.tally = [], Counter()
        self.context.add_init_script(QUICK_TIMERS)
        site.give_cookies(page, site.people[self.name]["sessions"].pop())
        self.tabs = [page]
        self.tab = page
        self.visit()

    def next_move(self):
        """A fault is soon over, or most of a sequence would be spent in front of a screen that waits."""
        moves = {
            self.work: 24,
            self.change_network: 4 if self.network == "online" else 10,
            self.reload: 2,
            self.open_tab: 2,
            self.close_tab: 2,
            self.switch_tab: 3,
            self.leave_and_return: 1,
            self.sign_out_or_in: 1 if self.signed_in else 12,
        }
        return self.random.choices(list(moves), list(moves.values()))[0]

    def wander(self, steps):
        for _ in range(steps):
            move = self.next_move()
            self.log.append(f"{move.__name__} (tab {self.tabs.index(self.tab)}, {self.network})")
            self.tally[move.__name__] += 1
            move()
            self.tab.wait_for_timeout(self.random.choice(PAUSES_MS))
            self.check_saved()
        self.set_network("online")
        if not self.signed_in:
            self.sign_out_or_in()
        self.finish()

    def visit(self):
        self.tab.goto(self.address)
        self.tab.locator("#save-state[data-state]").wait_for()

    @property
    def can_load(self):
        return self.signed_in and self.network != "offline"

    def set_network(self, network):
        self.context.unroute_all(behavior="ignoreErrors")
        self.context.set_offline(network == "offline")
        if network == "requests lost":
            self.context.route(API, lambda route: route.abort())
        elif network == "replies lost":
            self.context.route(API, _lose_reply)
        self.network = network

    def change_network(self):
        faults = ["offline", "requests lost", "replies lost"]
        self.set_network(self.random.choice(faults) if self.network == "online" else "online")

    def reload(self):
        if self.can_load:
            self.visit()

    def leave_and_return(self):
        """By the browser's own Back button."""
        if self.can_load:
            self.tab.goto(f"{self.site.url}/account/")
            self.tab.go_back()
            self.tab.locator("#save-state[data-state]").wait_for()

    def open_tab(self):
        if self.can_load and len(self.tabs) < MOST_TABS:
            self.tab = self.context.new_page()
            self.tabs.append(self.tab)
            self.visit()

    def close_tab(self):
        if len(self.tabs) == 1 and not self.can_load:
            return
        closing = self.tab
        self.tabs.remove(closing)
        if self.tabs:
            self.switch_tab(closing.close)
        else:
            closing.close()
            self.open_tab()

    def switch_tab(self, leave=lambda: None):
        """Tabs hear of each other's writes in order, so one that has this mark has heard all before it."""
        mark = str(len(self.log))
        self.tab.evaluate("(mark) => localStorage.mark = mark", mark)
        leave()
        self.tab = self.random.choice(self.tabs)
        self.tab.bring_to_front()
        self.tab.wait_for_function("(mark) => localStorage.mark === mark", arg=mark)
        self.tab.wait_for_timeout(200)  # no hand is quicker

    def sign_out_or_in(self):
        """In a tab of its own, as the link beside the save state does."""
        if self.network == "offline":
            return
        page = self.context.new_page()
        page.goto(f"{self.site.url}/account/")
        if self.signed_in:
            page.get_by_role("button", name="Sign out").click()
            page.get_by_role("button", name="Sign in").wait_for()
        else:
            page.get_by_label("Username").fill(self.name)
            page.get_by_label("Password").fill(PASSWORD)
            page.get_by_role("button", name="Sign in").click()
            page.get_by_role("button", name="Sign out").wait_for()
        page.close()
        self.signed_in = not self.signed_in

    def says_saved(self):
        return self.tab.locator("#save-state").text_content() == "Saved"


def _lose_reply(route):
    with suppress(Error):  # its tab may have been closed
        route.fetch()
        route.abort()
