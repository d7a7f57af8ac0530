"""From a file of outputs to judgments in pandas. It needs `requests` and `pandas`.

export BLOCKTALK_API=http://127.0.0.1:8000/api/v1/projects/main BLOCKTALK_TOKEN=…
python run_study.py open test outputs.jsonl    # prints the study's id
python run_study.py results ID
"""

import os
import sys
from pathlib import Path
from typing import Any

import pandas as pd
import requests


def call(method: str, route: str, **content: Any) -> Any:
    headers = {"Authorization": f"Bearer {os.environ['BLOCKTALK_TOKEN']}"}
    reply = requests.request(method, f"{os.environ['BLOCKTALK_API']}/{route}", headers=headers, timeout=60, **content)
    return reply.json() if reply.ok else sys.exit(reply.json()["error"]["message"])


def open_study(split: str, outputs: str) -> int:
    design = {"sampling": {"split": split, "count": 10}, "systems": []}
    study = call("POST", "studies/", json={"name": "Pilot", "evaluators": 3, "design": design})["id"]
    call("POST", f"studies/{study}/outputs/", files={"file": (outputs, Path(outputs).read_bytes())})
    call("PATCH", f"studies/{study}/", json={"state": "open"})
    return study


def results(study: str) -> pd.DataFrame:
    answers = pd.DataFrame(call("GET", f"studies/{study}/exports/judgments.json")).query("criterion == 'correctness'")
    # Systems that gave the same text share one item.
    answers = answers.assign(system=answers["systems"].str.split("|")).explode("system", ignore_index=True)
    return pd.crosstab(answers["system"], answers["value"])


if __name__ == "__main__":
    print({"open": open_study, "results": results}[sys.argv[1]](*sys.argv[2:]))
