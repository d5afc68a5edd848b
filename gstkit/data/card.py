"""The dataset card. Its front matter is what makes `load_dataset` find the configs."""

import re

import jinja2

from gstkit.bundled import bundled
from gstkit.data.manifest import Manifest
from gstkit.scoring import KINDS
from gstkit.tasks import TASKS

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
    benchmark = manifest.benchmark
    kinds = {task.kind: KINDS[task.kind] for task in benchmark.tasks}
    return environment.get_template(benchmark.card).render(
        manifest=manifest,
        benchmark=benchmark,
        official=manifest.source == "official",
        configs={config.name: config for config in benchmark.configs},
        tasks=TASKS,
        kinds=kinds,
        has_options=any(kind.has_options for kind in kinds.values()),
    )
