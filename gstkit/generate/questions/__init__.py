"""One builder for each task. A builder yields a question for each slot that the scene can fill."""

from collections.abc import Callable, Iterator, Sequence

from gstkit.data import Question
from gstkit.generate.questions.egocentric import egocentric
from gstkit.generate.questions.object_position import object_position
from gstkit.generate.questions.self_localization import self_localization
from gstkit.generate.questions.top_down import top_down
from gstkit.generate.questions.trajectory import trajectory
from gstkit.generate.scene import Scene, Slot
from gstkit.tasks import Task

# In the order that they run. Position comes first, so that the other visual tasks can use its boxed videos.
BUILDERS: dict[str, Callable[[Scene, Task, Sequence[Slot]], Iterator[Question]]] = {
    "Object_Localization_Global_Position_visual": object_position,
    "Object_Localization_Global_Position_semantic": object_position,
    "Object_Localization_Egocentric_Direction_visual": egocentric,
    "Object_Localization_Egocentric_Distance_visual": egocentric,
    "Object_Localization_Egocentric_Direction_semantic": egocentric,
    "Object_Localization_Egocentric_Distance_semantic": egocentric,
    "Self_Localization_Global_Position": self_localization,
    "Self_Localization_Global_Orientation": self_localization,
    "Global_Structure_Understanding_Topdown_Selection_Easy": top_down,
    "Global_Structure_Understanding_Topdown_Selection_Medium": top_down,
    "Global_Structure_Understanding_Topdown_Selection_Hard": top_down,
    "Global_Structure_Understanding_Trajectory_Selection": trajectory,
}
