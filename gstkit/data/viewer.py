"""What the Hub's dataset viewer needs to show pictures and video.

The released columns hold paths, which it shows as text. So a published folder gets one more config for each
of its own, whose cells point at the same files in the repository. Nothing is stored twice.
"""

import hashlib
import json
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from gstkit.data.card import CARD
from gstkit.data.folder import DatasetFolder
from gstkit.errors import InputError

VIEWER = "viewer"
_MOST_ROWS = 10_000  # Every evaluation config fits. Of a large training set, this is plenty to look at.
_ROWS_A_GROUP = 100  # A page of the viewer, and what the Hub advises for rows with pictures.
_TEXT = {"_type": "Value", "dtype": "string"}
_FILE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
_COLUMNS = {
    # Decoding a video would need torch. The viewer plays it from its address.
    "video": (_FILE, {"_type": "Video", "decode": False}),
    "images": (pa.list_(_FILE), {"_type": "List", "feature": {"_type": "Image"}}),
    **dict.fromkeys(("question", "answer", "task", "scene", "uid"), (pa.string(), _TEXT)),
}


def viewer_files(dataset: DatasetFolder, repo_id: str) -> dict[str, bytes]:
    """The viewer's tables, and last the folder's card with a config for each, by their paths on the Hub."""
    from huggingface_hub import DatasetCard

    tables, own, added = {}, [], []
    for name, record in dataset.manifest.configs.items():
        content = _table(dataset, name, repo_id)
        path = f"{VIEWER}/{name}-{hashlib.sha256(content).hexdigest()[:12]}.parquet"
        tables[path] = content
        own.append(_config(name, record.split, list(record.files)))
        added.append(_config(f"{name}-{VIEWER}", record.split, [path]))
    own[0]["default"] = True

    place = dataset.locate(CARD)
    try:
        card = DatasetCard(place.read_text(encoding="utf-8-sig"))
    except Exception as error:  # YAML's errors share no base with the others.
        raise InputError(f"the front matter of {place} cannot be read ({error}). Mend it") from None
    # These replace the card's own list, which in an earlier release named configs that cannot load.
    card.data["configs"] = own + added
    pointer = (
        f"> To see the pictures{' and play the videos' if dataset.benchmark.has_video else ''}, choose the "
        f"subset `{added[0]['config_name']}` in the dataset viewer. Load the others to run and score a model."
    )
    if pointer not in card.text:
        card.text = f"\n{pointer}\n{card.text}"
    return tables | {CARD: card.content.encode()}


def _config(name: str, split: str, files: list[str]) -> dict[str, Any]:
    return {"config_name": name, "data_files": [{"split": split, "path": files}]}


def _table(dataset: DatasetFolder, config: str, repo_id: str) -> bytes:
    def cell(relative: str) -> dict[str, str]:
        # The viewer serves a path only in this form: in its own repository, with a revision.
        return {"path": f"hf://datasets/{repo_id}@main/{relative}"}

    rows = [
        {
            "video": cell(question.video) if question.video else None,
            "images": [cell(image) for image in question.images],
            "question": "\n".join(
                value.strip() if kind == "text" else f"[{kind}]" for kind, value in question.prompt()
            ),
            "answer": question.answer,
            "task": question.task,
            "scene": question.scene,
            "uid": question.uid,
        }
        for question in islice(dataset.questions(config), _MOST_ROWS)
    ]
    columns = {name: kinds for name, kinds in _COLUMNS.items() if any(row[name] for row in rows)}
    features = {name: feature for name, (_, feature) in columns.items()}
    schema = pa.schema(
        [(name, arrow_type) for name, (arrow_type, _) in columns.items()],
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    table = pa.BufferOutputStream()
    pq.write_table(
        pa.Table.from_pylist(rows, schema), table, row_group_size=_ROWS_A_GROUP, compression="zstd"
    )
    return table.getvalue().to_pybytes()
