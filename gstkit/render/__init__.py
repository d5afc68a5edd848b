"""A world and a camera become colour, depth and instance ids. Knows nothing of questions."""
