"""Checks on a dataset folder. Shares no code with the generator."""
