"""The dataset card. Its front matter is what makes `load_dataset` find the configs."""

import re

import jinja2

from gstkit.bundled import bundled
from gstkit.data.manifest import Manifest
from gstkit.scoring import KINDS
from gstkit.scoring.wording import PLAIN_WARNING
from gstkit.tasks import CONFIGS, TASKS, tasks_of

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
    kinds = {task.kind: KINDS[task.kind] for task in tasks_of(benchmark)}
    return environment.get_template(benchmark.card).render(
        manifest=manifest,
        benchmark=benchmark,
        official=manifest.source == "official",
        configs={config.name: CONFIGS[config.name] for config in benchmark.configs},
        tasks=TASKS,
        kinds=kinds,
        plain_warning=PLAIN_WARNING,
        has_options=any(kind.has_options for kind in kinds.values()),
    )
