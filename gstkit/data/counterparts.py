"""A Local question's counterpart is the Global question about the same target from the same place."""

from collections.abc import Sequence

from gstkit.data.folder import DatasetFolder
from gstkit.scoring import Grade
from gstkit.scoring.diagnosis import Diagnosis, diagnose
from gstkit.tasks import BENCH, LOCAL


def diagnose_local(
    global_grades: Sequence[Grade], local_grades: Sequence[Grade], dataset: DatasetFolder
) -> Diagnosis:
    """The paper's Global, Local-Video and Local-Image table, from `dataset.grade` of the two configs.

    Grades whose status is `skipped` count nowhere.
    """
    uids = dataset.columns(["uid"], BENCH.name)["uid"]
    counterparts = dataset.columns(["global_uid"], LOCAL.name)["global_uid"]
    return diagnose(global_grades, local_grades, [*uids, *counterparts])
