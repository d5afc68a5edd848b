"""The dataset card. Its front matter is what makes `load_dataset` find the configs."""

import re

import jinja2

from gstkit.bundled import bundled
from gstkit.data.manifest import Manifest
from gstkit.scoring import KINDS
from gstkit.tasks import CONFIGS, TASKS

CARD = "README.md"


def dataset_card(manifest: Manifest) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("data_card")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["commas"] = "{:,}".format
    environment.filters["code"] = lambda text: "`" + re.sub(r"[`\s]+", " ", str(text)) + "`"
    return environment.get_template("card.md.jinja").render(
        manifest=manifest, configs=CONFIGS, tasks=TASKS, kinds=KINDS
    )
