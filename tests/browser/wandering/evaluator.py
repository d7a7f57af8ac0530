"""The wanderer on the judging screen. It notes what the screen showed, and knows nothing of the outbox."""

import re

from playwright.sync_api import expect

from tests.browser.judging_steps import ACT_KEYS, CORRECTNESS_KEYS
from tests.browser.wandering.wanderer import PRESS, Wanderer

# One call looks, acts and looks again, so that no reply from the server can come between.
_ACT = """([keys, comment]) => {
  const find = (selector) => document.querySelector(selector);
  const pressed = (group) => [...group.querySelectorAll("[aria-pressed=true] span")].map((each) => each.textContent);
  const look = () => ({
    position: find("#position").textContent,
    comment: find("#comment").value,
    can: ["earlier", "later", "submit"].filter((id) => !find(`#${id}`).disabled),
    frozen: Boolean(find(".candidate .options button:disabled")),
    answers: Object.fromEntries([...document.querySelectorAll("#screen:not([hidden]) .candidate")].map((card) => [
      card.querySelector("span[dir]").textContent,
      [...card.querySelectorAll("fieldset")].map(pressed),
    ])),
  });
  const before = look();
  for (const key of keys) (PRESS)(key);
  if (comment && !find("#comment").disabled && !find("#screen").hidden) {
    find("#comment").value += comment;
    find("#comment").dispatchEvent(new Event("input"));
  }
  return [before, look()];
}""".replace("PRESS", PRESS)
_LEAVING = {"[": "earlier", "]": "later", "Enter": "submit"}


def _scenario(screen):
    return next((text for text in screen["answers"] if text.startswith("scenario ")), None)


def _work(screen):
    answers = {text: (sorted(acts), correctness) for text, (acts, correctness) in screen["answers"].items()}
    return answers, screen["comment"]


def _is_complete(work):
    return all(acts and correctness for acts, correctness in work[0].values())


class Evaluator(Wanderer):
    def __init__(self, site, page, seed):
        self.study = site.people[f"walker-{seed}"]["study"]
        self.given = {}  # for each scenario, what the screen showed after the person last changed it
        self.handed = set()  # the scenarios that they submitted, or left fully answered
        self.numbers = {}
        super().__init__(site, page, seed, f"{site.project_url}/judge/{self.study}/")

    def work(self):
        choice = self.random.choice
        answer = choice(list(ACT_KEYS.values())) + choice(list(CORRECTNESS_KEYS.values()))
        move = choice(["all"] * 4 + ["one", "one", "other card", "comment", "Enter", "[", "[", "]"])
        if choice([True, True, False]) and self.network == "online" and self.signed_in:
            expect(self.tab.locator("#position")).not_to_have_text("Loading…")
        if move == "all":
            self.change(["ArrowUp", *answer, "ArrowDown", *answer])
            self.leave(choice(["Enter", "Enter", "Enter", "[", "]"]))
        elif move == "one":
            self.change([choice(answer)])
        elif move == "other card":
            self.change([choice(["ArrowUp", "ArrowDown"]), choice(answer)])
        elif move == "comment":
            self.change([], choice("abc"))
        else:
            self.leave(move)

    def change(self, keys, comment=""):
        before, after = self.tab.evaluate(_ACT, [keys, comment])
        self.log.append(f"  {keys} {comment} at {before['position']!r}: {_work(after)}")
        if (scenario := _scenario(after)) and _work(before) != _work(after):
            self.given[scenario] = _work(after)
            if number := re.match(r"Scenario (\d+)", after["position"]):
                self.numbers[scenario] = number[1]

    def leave(self, key):
        before, after = self.tab.evaluate(_ACT, [[key], ""])
        self.log.append(f"  {key} at {before['position']!r}, then {after['position']!r}")
        scenario = _scenario(before)
        if scenario in self.given and _LEAVING[key] in before["can"] and not before["frozen"]:
            assert _work(before) == self.given[scenario], "The screen did not show the last answers."
            if _is_complete(_work(before)):
                self.handed.add(scenario)

    def exported(self):
        found = {}
        for row in self.site.get(f"studies/{self.study}/judgments/?page_size=1000")["results"]:
            answers, _ = found.setdefault(f"scenario {row['game']} {row['utterance']}".lower(), ({}, row["comment"]))
            acts, correctness = answers.setdefault(row["text"], ([], []))
            (acts if row["criterion"] == "acts" else correctness).extend(sorted(row["stored"].split("|")))
        return found

    def check_saved(self):
        """Whenever the screen says "Saved", all that was submitted is in the export as it was last given."""
        if self.says_saved():
            exported = self.exported()
            for scenario in self.handed:
                assert exported.get(scenario) == self.given[scenario], (exported.get(scenario), self.given[scenario])
            self.tally["checks while it said Saved"] += 1

    def finish(self):
        """What is left over must be named to someone who only comes back later, in a new tab."""
        for tab in self.tabs:
            tab.close()
        self.tab = self.context.new_page()
        self.visit()
        expect(self.tab.locator("#position")).not_to_have_text("Loading…")
        expect(self.tab.locator("#save-state")).to_have_text(re.compile("^Saved|^Draft|not counted$"))
        named = set(re.findall(r"Scenario (\d+):", self.tab.locator("#uncounted").text_content()))
        if "not counted" in self.tab.locator("#problem").text_content():
            named.add(re.match(r"Scenario (\d+)", self.tab.locator("#position").text_content())[1])
        exported = self.exported()
        assert exported.keys() <= self.handed
        for scenario in self.handed:
            if exported.get(scenario) == self.given[scenario]:
                self.tally["scenarios counted as last given"] += 1
            else:
                assert self.numbers[scenario] in named, (scenario, exported.get(scenario), self.given[scenario])
                self.tally["named as refused" if _is_complete(self.given[scenario]) else "named as unfinished"] += 1
