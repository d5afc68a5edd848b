"""Dataset folders, their rows and media, and prediction files."""

from gstkit.data.folder import DatasetFolder, open_dataset
from gstkit.data.frames import frame_indices, read_frames
from gstkit.data.predictions import Predictions, read_predictions
from gstkit.data.rows import Question

__all__ = [
    "DatasetFolder",
    "Predictions",
    "Question",
    "frame_indices",
    "open_dataset",
    "read_frames",
    "read_predictions",
]
