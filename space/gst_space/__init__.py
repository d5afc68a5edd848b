"""The Gradio Space: a leaderboard, a browser of questions, a place to try them, and submissions."""

from gst_space.server import launch, serve, serve_space

__all__ = ["launch", "serve", "serve_space"]
