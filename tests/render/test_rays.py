import numpy as np
import pytest

from gstkit.render.rays import embree_caster, tree_caster


def test_the_tree_meets_the_triangles_that_embree_meets():
    pytest.importorskip("embreex", reason="Embree has no wheel for this platform")
    rng = np.random.default_rng(0)
    vertices = (rng.uniform(0, 4, (300, 1, 3)) + rng.normal(0, 0.3, (300, 3, 3))).reshape(-1, 3).astype("f4")
    faces = np.arange(900, dtype=np.int32).reshape(-1, 3)
    origins, ways = rng.uniform(0, 4, (2000, 3)).astype("f4"), rng.normal(size=(2000, 3)).astype("f4")
    rays = origins, ways / np.linalg.norm(ways, axis=1, keepdims=True), np.full(2000, 1.5, "f4")
    ours, theirs = tree_caster(vertices, faces), embree_caster(vertices, faces)
    (met, far), (expected, expected_far) = ours(*rays, False), theirs(*rays, False)
    assert (met == expected).all() and 200 < (met >= 0).sum() < 1800
    assert far[met >= 0] == pytest.approx(expected_far[met >= 0], abs=1e-3)
    assert ((ours(*rays, True)[0] >= 0) == (theirs(*rays, True)[0] >= 0)).all()
