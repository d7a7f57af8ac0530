"""Potato as `potato start` runs it, from a configuration file. It keeps its work in files."""

import json
from collections import Counter
from collections.abc import Sequence
from html import escape
from pathlib import Path
from uuid import uuid4

from playwright.sync_api import Page

from annotator.rubrics.rubric import chosen
from benchmarks.speed.client import HOST, Client
from benchmarks.speed.tool import Screen, Tool
from benchmarks.speed.workload import ANSWER, CANDIDATES, CRITERIA, OVERLAP, Scenario, Workload

_KINDS = {"single": "radio", "multiple": "multiselect"}
_ANSWERABLE = """document.querySelector("#main-content")?.style.display === "block"
  && document.querySelector("#instance_id").value"""


def _text(scenario: Scenario) -> str:
    candidates = ((f"Candidate {n}", text) for n, text in enumerate(scenario.candidates, 1))
    return "<br>".join(f"<b>{name}:</b> {escape(text)}" for name, text in (*scenario.window, *candidates))


def _configuration() -> dict[str, object]:
    schemes = [
        {
            "annotation_type": _KINDS[criterion.kind],
            "name": f"{criterion.name}{n}",
            "description": f"Candidate {n}: {criterion.label}",
            "labels": criterion.labels,
            "label_requirement": {"required": True},
        }
        for n in range(1, CANDIDATES + 1)
        for criterion in CRITERIA
    ]
    return {
        "annotation_task_name": "Study",
        "task_dir": ".",
        "data_files": ["scenarios.jsonl"],
        "item_properties": {"id_key": "id", "text_key": "text"},
        "output_annotation_dir": "output",
        "num_annotators_per_item": OVERLAP,
        "user_config": {"allow_all_users": True},
        "annotation_schemes": schemes,
    }


class Potato(Tool):
    name = "Potato"
    first_page = "/"
    judging = Screen("/annotate", _ANSWERABLE)

    def __init__(self, home: Path, workload: Workload, environment: Path) -> None:
        super().__init__(home, workload)
        self._program = environment / "bin" / "potato"

    def command(self) -> Sequence[str | Path]:
        return [self._program, "start", "config.yaml", "--host", HOST, "-p", str(self.port)]

    def set_up(self) -> None:
        rows = ({"id": f"s{n}", "text": _text(each)} for n, each in enumerate(self.workload.scenarios()))
        (self.home / "scenarios.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        (self.home / "config.yaml").write_text(json.dumps(_configuration()))  # JSON is YAML
        self.start()

    def new_evaluator(self) -> Client:
        client = Client(self.port)
        client.submit_form("/register", {"email": uuid4().hex, "pass": uuid4().hex})
        return client

    def answer(self, page: Page) -> None:
        for label in (label for value in ANSWER.values() for label in chosen(value)):
            for box in page.locator(f'input[label_name="{label}"]').all():
                box.evaluate("box => box.click()")

    def submit(self, page: Page) -> None:
        page.locator("#next-btn").click()

    def stored(self) -> list[int]:
        states = (json.loads(file.read_bytes()) for file in self.home.glob("output/*/user_state.json"))
        answered = (
            item for state in states for item, labels in state["instance_id_to_label_to_value"].items() if labels
        )
        return list(Counter(answered).values())
