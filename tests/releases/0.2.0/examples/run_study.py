"""From a file of outputs to judgments in pandas. It needs `requests` and `pandas`.

export BLOCKTALK_API=http://127.0.0.1:8000/api/v1/projects/main BLOCKTALK_TOKEN=…
python run_study.py open outputs.csv    # draws up to 10 of its scenarios; add `demo` if they are the demo's
python run_study.py open outputs.csv all MDC    # a split and a corpus, if the project has several
python run_study.py judge ID            # answers as a model judge, which takes no person's place
python run_study.py results ID
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

import pandas as pd
import requests


def call(method: str, route: str, **content: Any) -> Any:
    headers = {"Authorization": f"Bearer {os.environ['BLOCKTALK_TOKEN']}"}
    reply = requests.request(method, f"{os.environ['BLOCKTALK_API']}/{route}", headers=headers, timeout=60, **content)
    if not reply.ok:
        sys.exit(reply.json()["error"]["message"])
    is_lines = reply.headers["Content-Type"].startswith("application/jsonl")
    return list(map(json.loads, reply.content.splitlines())) if is_lines else reply.json()


def open_study(outputs: str, split: str = "all", corpus: str | None = None) -> None:
    design = {"sampling": {"split": split, "corpus": corpus, "count": 10}, "systems": []}
    file = (outputs, Path(outputs).read_bytes())
    print(study := call("POST", "studies/", json={"name": "Pilot", "evaluators": 3, "design": design})["id"])
    call("POST", f"studies/{study}/outputs/?sample=true", files={"file": file})
    call("PATCH", f"studies/{study}/", json={"state": "open"})


def ask_my_model(scene: str, text: str) -> dict[str, Any]:
    """Put your own model here. This stand-in only looks whether the scene has the candidate's words."""
    return {"correctness": "Full" if set(text.split()) <= set(scene.lower().split()) else "None"}


def judge(study: str) -> None:
    items = call("GET", f"studies/{study}/judges/items/")
    rows = [{"item": item["item"], **ask_my_model(item["scene"], item["text"])} for item in items]
    stored = call("POST", f"studies/{study}/judges/answers/", json={"name": "my-model", "rows": rows})
    print(f"Items answered: {stored['answered']}. Answers that did not fit: {stored['unfit']['count']}.")


def results(study: str) -> None:
    rows = call("GET", f"studies/{study}/exports/judgments.json") or sys.exit("Nobody has judged yet.")
    answers = pd.DataFrame(rows).query("criterion == 'correctness'")
    # Systems that gave the same text share one item.
    answers = answers.assign(system=answers["systems"].str.split("|")).explode("system", ignore_index=True)
    print(pd.crosstab(answers["system"], answers["value"]))


if __name__ == "__main__":
    actions = {"open": open_study, "judge": judge, "results": results}
    if len(sys.argv) < 3 or sys.argv[1] not in actions:
        sys.exit(__doc__)
    actions[sys.argv[1]](*sys.argv[2:])
