import pytest

from gstkit.errors import InputError
from gstkit.tasks import BENCH, CONFIGS, select_tasks, short_name


@pytest.mark.parametrize(
    ("names", "titles"),
    [
        (["Self_Localization_Global_Position"], ["Own position"]),
        (["trajectory", "OWN_orientation"], ["Own orientation", "Trajectory"]),
        (["self-localization", "own-position"], ["Own position", "Own orientation"]),
        ("direction", ["Direction (visual)", "Direction (semantic)"]),
        (["top-down-easy"], ["Top-down (easy)"]),
        (["Global_Structure_Understanding_Trajection_Selection"], ["Trajectory"]),
    ],
)
def test_tasks_are_picked_by_full_name_short_name_or_competency(names, titles):
    assert [task.title for task in select_tasks(names, "GST-Bench")] == titles


def test_no_names_pick_every_task():
    assert select_tasks(None, BENCH) == BENCH.tasks


def test_each_short_name_picks_its_task_alone():
    for config in CONFIGS.values():
        for task in config.tasks:
            assert select_tasks([short_name(task.title)], config) == (task,)


def test_an_unknown_name_is_answered_with_the_known_ones():
    with pytest.raises(InputError, match=r"(?s)no task 'heading'.*own-orientation.*scene-structure"):
        select_tasks(["heading"], BENCH)
