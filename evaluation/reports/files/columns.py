"""The columns that name a scenario and give an output, which differ between the two roles."""

from evaluation.protocol.acts import read_act
from evaluation.protocol.record import ItemRecord, Record, ScenarioRecord
from evaluation.protocol.turn_fields import output_fields, turn_fields


class Columns:
    def __init__(self, record: Record) -> None:
        self.role = record.study.design.role
        self.scenarios = {scenario.id: scenario for scenario in record.scenarios}
        is_builder = self.role == "builder"
        self._turn = ("run", "message") if is_builder else ("utterance",)
        self.of_scenario = ("game", *self._turn, "target", "stage", "before")
        self.of_item = ("systems", "moves", "text") if is_builder else ("systems", "text")

    def scenario(self, scenario: ScenarioRecord) -> list[object]:
        turn = turn_fields(self.role, scenario.utterance)
        numbers = [turn.get(name) for name in self._turn]
        return [scenario.game, *numbers, scenario.target, scenario.stage, scenario.before]

    def item(self, item: ItemRecord) -> list[object]:
        return ["|".join(item.originals), *output_fields(self.role, item.text).values()]

    def words(self, item: ItemRecord) -> str:
        """What spans count into."""
        return read_act(item.text).text if self.role == "builder" else item.text
