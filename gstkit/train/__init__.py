"""Exports for other tools, worked reasoning, and the scorer as a reward."""

from gstkit.train.exports import export
from gstkit.train.reasoning import worked_reasoning
from gstkit.train.rewards import gst_reward, reward_for

__all__ = ["export", "gst_reward", "reward_for", "worked_reasoning"]
