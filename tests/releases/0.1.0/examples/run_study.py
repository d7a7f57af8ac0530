"""From a file of outputs to judgments in pandas. It needs `requests` and `pandas`.

export BLOCKTALK_API=http://127.0.0.1:8000/api/v1/projects/main BLOCKTALK_TOKEN=…
python run_study.py open outputs.csv    # draws up to 10 of its scenarios; add `demo` if they are the demo's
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


def open_study(outputs: str, split: str = "all") -> None:
    design, file = {"sampling": {"split": split, "count": 10}, "systems": []}, (outputs, Path(outputs).read_bytes())
    print(study := call("POST", "studies/", json={"name": "Pilot", "evaluators": 3, "design": design})["id"])
    call("POST", f"studies/{study}/outputs/?sample=true", files={"file": file})
    call("PATCH", f"studies/{study}/", json={"state": "open"})


def results(study: str) -> None:
    rows = call("GET", f"studies/{study}/exports/judgments.json") or sys.exit("Nobody has judged yet.")
    answers = pd.DataFrame(rows).query("criterion == 'correctness'")
    # Systems that gave the same text share one item.
    answers = answers.assign(system=answers["systems"].str.split("|")).explode("system", ignore_index=True)
    print(pd.crosstab(answers["system"], answers["value"]))


if __name__ == "__main__":
    actions = {"open": open_study, "results": results}
    if len(sys.argv) < 3 or sys.argv[1] not in actions:
        sys.exit(__doc__)
    actions[sys.argv[1]](*sys.argv[2:])
