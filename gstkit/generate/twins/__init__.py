"""Sets of questions whose words and pictures are the same, and whose videos and answers are not.

venues   a building in four variants, and one walk that is taken through each
chain    whether the walk's sampled frames hang together
targets  where a target could be in each variant, and how to put it there
spread   one choice for each twin, so that no single answer is near two
scene    what the families plan with; `filming` then turns their plans into rows
"""
