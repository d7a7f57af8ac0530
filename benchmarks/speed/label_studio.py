"""Label Studio as `label-studio start` runs it, set up through its REST API."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any
from uuid import uuid4
from xml.sax.saxutils import quoteattr

from playwright.sync_api import Page

from annotator.rubrics.rubric import chosen
from benchmarks.speed.client import HOST, Client
from benchmarks.speed.tool import FullTool, Screen
from benchmarks.speed.workload import ANSWER, CANDIDATES, CRITERIA, OVERLAP, SCENARIOS, Workload

_QUIET = {"COLLECT_ANALYTICS": "false", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": "", "LATEST_VERSION_CHECK": "false"}
_ANSWERABLE = """document.querySelector(".lsf-choices input:enabled") && document.querySelector("[name=submit]:enabled")
  && Array.from(document.querySelectorAll(".lsf-htx-richtext"), (text) => text.textContent).join("")"""


def _tags(tag: str, values: Sequence[str]) -> str:
    return "".join(f"<{tag} value={quoteattr(value)}/>" for value in values)


def _judging_config() -> str:
    parts = ['<Paragraphs name="dialogue" value="$dialogue" layout="dialogue"/>']
    for n in range(CANDIDATES):
        parts.append(f'<Text name="text{n}" value="$text{n}"/>')
        parts += [
            f'<Choices name="{each.name}{n}" toName="text{n}" choice="{each.kind}" showInline="true" required="true">'
            f"{_tags('Choice', each.labels)}</Choices>"
            for each in CRITERIA
        ]
    return f"<View>{''.join(parts)}</View>"


def _answers() -> list[dict[str, object]]:
    return [
        {"from_name": f"{name}{n}", "to_name": f"text{n}", "type": "choices", "value": {"choices": chosen(value)}}
        for n, (name, value) in product(range(CANDIDATES), ANSWER.items())
    ]


class LabelStudio(FullTool):
    name = "Label Studio"
    first_page = "/user/login/"

    def __init__(self, home: Path, workload: Workload, environment: Path) -> None:
        super().__init__(home, workload)
        self._program = environment / "bin" / "label-studio"
        self.environment |= _QUIET

    def command(self) -> Sequence[str | Path]:
        address = ["--internal-host", HOST, "--port", str(self.port)]
        return [self._program, "start", "--no-browser", *address, "--data-dir", self.home]

    def new_evaluator(self) -> Client:
        client = Client(self.port, csrf_cookie="csrftoken")
        client.send("GET", "/user/signup/")
        client.submit_form("/user/signup/", {"email": f"{uuid4().hex}@example.org", "password": uuid4().hex})
        return client

    def _project(self, title: str, config: str, tasks: list[dict[str, Any]], overlap: int = 1) -> int:
        settings = {"title": title, "label_config": config, "maximum_annotations": overlap}
        project: int = self.annotator.call("POST", "/api/projects/", settings)["id"]
        self.annotator.call("POST", f"/api/projects/{project}/import", tasks)
        return project

    def _add_graph(self) -> Screen:
        """As in its template for relation extraction: one text, a labelled span a unit, and relations."""
        graph, text = self.workload.longest.graph, ""
        results: list[dict[str, object]] = []
        for unit in graph.units:
            span = {"start": len(text), "end": len(text) + len(unit.text), "text": unit.text, "labels": [unit.speaker]}
            results.append({"id": unit.id, "from_name": "unit", "to_name": "text", "type": "labels", "value": span})
            text += f"{unit.text}\n"
        results += [
            {"type": "relation", "from_id": link.source, "to_id": link.target, "labels": [link.type]}
            for link in graph.links
        ]
        config = (
            f"<View><Relations>{_tags('Relation', sorted({link.type for link in graph.links}))}</Relations>"
            f'<Labels name="unit" toName="text">{_tags("Label", ["Architect", "Builder"])}</Labels>'
            '<Text name="text" value="$text"/></View>'
        )
        project = self._project("Graph", config, [{"data": {"text": text}, "annotations": [{"result": results}]}])
        task = self.annotator.call("GET", f"/api/tasks/?project={project}")["tasks"][0]["id"]
        spans = f"""document.querySelectorAll(".htx-highlight").length >= {len(graph.units)}"""
        return Screen(f"/projects/{project}/data?task={task}", f"""{spans} && document.querySelector("[marker-end]")""")

    def set_up(self) -> None:
        self.start()
        self.annotator = self.new_evaluator()
        tasks = [
            {"dialogue": [{"author": speaker, "text": line} for speaker, line in scenario.window]}
            | {f"text{n}": text for n, text in enumerate(scenario.candidates)}
            for scenario in self.workload.scenarios()
        ]
        self._study = self._project("Study", _judging_config(), tasks, OVERLAP)
        self.judging = Screen(f"/projects/{self._study}/data?labeling=1", _ANSWERABLE)
        self.graph = self._add_graph()

    def begin(self, client: Client) -> Callable[[], None]:
        """The two requests of its labelling page that the next task depends on, without the page's other refreshes."""
        everything = {"selectedItems": {"all": True, "excluded": []}, "filters": {"conjunction": "and", "items": []}}
        take = partial(client.call, "POST", f"/api/dm/actions?id=next_task&project={self._study}", everything)
        task = take()

        def step() -> None:
            nonlocal task
            body = {"result": _answers(), "lead_time": 30, "project": self._study}
            client.call("POST", f"/api/tasks/{task['id']}/annotations?project={self._study}", body)
            task = take()

        return step

    def answer(self, page: Page) -> None:
        for label in (label for value in ANSWER.values() for label in chosen(value)):
            for box in page.locator(f'.lsf-choices input[name="{label}"]').all():
                box.evaluate("box => box.click()")

    def submit(self, page: Page) -> None:
        page.keyboard.press("Control+Enter")

    def stored(self) -> list[int]:
        tasks = self.annotator.call("GET", f"/api/tasks/?project={self._study}&page_size={SCENARIOS}")["tasks"]
        return [task["total_annotations"] for task in tasks if task["total_annotations"]]
