"""The wanderer in the editor, with a parser that suggests again after every decision."""

from playwright.sync_api import expect

from tests.browser.editor_steps import KEYS
from tests.browser.wandering.wanderer import PRESS, Wanderer

ROWS = 8  # few, so that tabs often decide about the same link

# One call looks, acts and looks again, so that no reply from the server can come between.
_ACT = """async ([row, keys]) => {
  const { store } = await import(document.querySelector("script[src$='editor/editor.js']").src);
  const number = (id) => store.graph.units.findIndex((unit) => unit.id === id);
  const look = () => store.graph.links.map(({ source, target, type, origin }) =>
    [number(source), number(target), type, origin]);
  const before = look();
  store.select(store.graph.units[row].id);
  for (const key of keys) (PRESS)(key.replace("Mod+", ""), { ctrlKey: key.startsWith("Mod+") });
  return [before, look()];
}""".replace("PRESS", PRESS)


def _decided(links):
    return {(source, target, name) for source, target, name, origin in links if origin != "suggested"}


def _pairs(links):
    return {(source, target) for source, target, *_ in links}


class Annotator(Wanderer):
    def __init__(self, site, page, seed):
        self.graph = site.people[f"walker-{seed}"]["graph"]
        self.given = set()  # the links that the person has decided on
        self.rejected = set()  # the pairs of units between which they have taken a link away
        super().__init__(site, page, seed, f"{site.project_url}/graphs/{self.graph}/")

    def work(self):
        choice = self.random.choice
        self.make_again()
        name = KEYS[choice(["Comment", "Contrast", "Result"])]
        keys = choice([["Enter"], ["Delete"], ["Delete"], [name], [choice("123"), name], ["Mod+z"]])
        row = self.random.randrange(1, ROWS)
        before, after = self.tab.evaluate(_ACT, [row, keys])
        gone, new = _decided(before) - _decided(after), _decided(after) - _decided(before)
        self.log.append(f"  {keys} on row {row}: -{gone} +{new}")
        self.given = (self.given - gone) | new
        if keys == ["Delete"]:
            self.rejected |= _pairs(before) - _pairs(after)
        self.rejected -= _pairs(after) - _pairs(before)

    def make_again(self):
        button = self.tab.get_by_role("button", name="Make them again")
        if button.evaluate_all("buttons => buttons.map((button) => button.click()).length"):
            self.tally["lists made again"] += 1

    def check(self):
        saved = self.site.get(f"graphs/{self.graph}/")["graph"]
        numbers = {unit["id"]: number for number, unit in enumerate(saved["units"])}
        links = [
            (numbers[each["source"]], numbers[each["target"]], each["type"], each["origin"]) for each in saved["links"]
        ]
        assert _decided(links) == self.given, _decided(links) ^ self.given
        assert not _pairs(links) & self.rejected, _pairs(links) & self.rejected

    def check_saved(self):
        if self.says_saved():
            self.check()
            self.tally["checks while it said Saved"] += 1

    def finish(self):
        """Submit in whichever tab is at hand. It either hands in everything, or says what stands in the way."""
        done = self.tab.locator(".notice.success", has_text="You have submitted")
        for _ in range(3):
            self.tab.locator("#hand-in").click()
            self.tab.locator("#hand-in-now").click()
            expect(done.or_(self.tab.locator("#status.refused"))).to_be_visible()
            if done.is_visible():
                break
            self.tally["submissions held back with a reason"] += 1
            self.log.append(self.tab.locator("#status").text_content())
            self.make_again()
        else:
            raise AssertionError("The graph could not be submitted.")
        self.check()
        [dialogue] = self.site.get(f"graphs/{self.graph}/export/?to=json")
        exported = {(each["x"], each["y"], each["type"]) for each in dialogue["relations"]}
        assert self.given <= exported
        assert not _pairs(exported) & self.rejected
        self.tally["decisions exported"] += len(self.given) + len(self.rejected)
