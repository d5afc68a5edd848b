"""Our own inputs: with what the official scorer gave for each, or with a model-labelled reading."""

import json
from pathlib import Path


def cases(name):
    return [
        json.loads(line) for line in (Path(__file__).parent / f"cases/{name}.jsonl").read_text().splitlines()
    ]
