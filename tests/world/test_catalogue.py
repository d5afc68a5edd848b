import numpy as np
import pytest
import shapely
import trimesh

from gstkit.errors import InputError
from gstkit.render.textures import PATTERNS
from gstkit.world.catalogue import CATEGORIES, make_model, shapes
from gstkit.world.catalogue.recognition import Recognition, measured

SEEDS = range(4)
REPEATED = ("chair", "office chair", "stool", "school desk", "desk", "computer monitor", "ceiling light")
MADE_TO_MEASURE = (
    "kitchen counter", "wall cabinet", "rug", "dining table", "bar counter", "desk", "lockers", "bookshelf",
    "whiteboard", "curtains", "sofa", "bed",
)  # fmt: skip

every_category = pytest.mark.parametrize("category", CATEGORIES)


def model_of(category, seed=0, width_m=None):
    return make_model(category, np.random.default_rng(seed), width_m)


def variants(category):
    """Models, each with all its triangles as one mesh. Not cached: Embree crashes at 1,000 live meshes."""
    models = [model_of(category, seed) for seed in SEEDS]
    soups = [np.concatenate([part.vertices[part.faces] for part in model.parts]) for model in models]
    meshes = [trimesh.Trimesh(**trimesh.triangles.to_kwargs(soup), process=False) for soup in soups]
    return list(zip(models, meshes, strict=True))


def fingerprint(model):
    return [(part.material, part.vertices.tobytes(), part.faces.tobytes()) for part in model.parts]


def share_of_backs_seen(mesh, mount):
    """Of rays from all round (but not through the floor, wall or ceiling), those that first hit a back."""
    rng = np.random.default_rng(0)
    away = trimesh.unitize(rng.normal(size=(1500, 3)))
    axis, sign = {"wall": (1, -1), "ceiling": (2, -1)}.get(mount, (2, 1))
    away[:, axis] = sign * np.abs(away[:, axis])
    hit = mesh.ray.intersects_first(rng.uniform(*mesh.bounds, away.shape) + 10 * away, -away)
    return np.mean((mesh.face_normals[hit] * away).sum(axis=1)[hit >= 0] < 0)


def fighting_area_m2(model, mesh):
    """The area in plain sight where faces of two materials lie in one plane and face the same way."""
    part = np.repeat(np.arange(len(model.parts)), [len(part.faces) for part in model.parts])
    normals, corners = mesh.face_normals, mesh.triangles
    first, second = np.nonzero((part[:, None] < part) & (normals @ normals.T > 0.99999))
    gaps = np.einsum("nij,nj->ni", corners[second] - corners[first, :1], normals[first])
    level = (np.abs(gaps).max(axis=1) < 0.0005) & (corners[first, :, 2].max(axis=1) > 0.001)
    area = 0
    for a, b in zip(first[level], second[level], strict=True):
        across = trimesh.unitize(corners[a, 1] - corners[a, 0])
        basis = np.stack([across, np.cross(normals[a], across), normals[a]])
        flat = corners[[a, b]] @ basis.T
        shared = shapely.intersection(*shapely.polygons(flat[..., :2]), grid_size=1e-5)
        if shared.area > 1e-6:
            above = np.array([*shared.centroid.coords[0], flat[0, 0, 2] + 0.001]) @ basis
            area += shared.area * (not mesh.ray.intersects_any([above], [normals[a]])[0])
    return area


@every_category
def test_a_model_stands_centred_in_the_box_that_its_size_gives(category):
    for model, mesh in variants(category):
        width, depth, height = model.size
        expected = [(-width / 2, -depth / 2, 0), (width / 2, depth / 2, height)]
        np.testing.assert_allclose(mesh.bounds, expected, atol=1e-5)


@every_category
def test_parts_are_what_the_renderer_expects(category):
    for model, mesh in variants(category):
        assert len(mesh.faces) <= (250 if category in REPEATED else 1500)
        assert mesh.area_faces.min() > 1e-9
        for part in model.parts:
            assert (part.vertices.dtype, part.faces.dtype) == (np.float32, np.int32)
            assert set(part.faces.ravel()) == set(range(len(part.vertices)))
            assert part.uv is None or part.uv.shape == (len(part.vertices), 2)
            assert part.material.pattern in PATTERNS


@every_category
def test_no_back_face_shows_from_outside(category):
    for _, mesh in variants(category):
        assert share_of_backs_seen(mesh, CATEGORIES[category].mount) < 0.01


@every_category
def test_no_two_materials_fight_over_one_plane(category):
    for model, mesh in variants(category):
        assert fighting_area_m2(model, mesh) < 1e-5


def test_the_checks_catch_a_planted_flip_and_a_planted_overlap():
    model, mesh = variants("nightstand")[0]
    assert share_of_backs_seen(trimesh.Trimesh(mesh.vertices, mesh.faces[:, ::-1]), "floor") > 0.99
    twice = type(model)(model.parts * 2, model.size, model.top)
    assert fighting_area_m2(twice, trimesh.util.concatenate(mesh, mesh)) > 0.5


@every_category
def test_a_top_is_solid_level_and_clear(category):
    for model, mesh in variants(category):
        if model.top is not None:
            x0, y0, x1, y1, z = model.top
            xs, ys = np.meshgrid(
                np.linspace(x0 + 0.001, x1 - 0.001, 15), np.linspace(y0 + 0.001, y1 - 0.001, 7)
            )
            above = np.column_stack([xs.ravel(), ys.ravel(), np.full(xs.size, 5)])
            hits, *_ = mesh.ray.intersects_location(
                above, np.tile((0, 0, -1), (xs.size, 1)), multiple_hits=False
            )
            np.testing.assert_allclose(hits[:, 2], np.full(xs.size, z), atol=0.001)


@every_category
def test_a_seed_gives_the_same_model_and_other_seeds_give_others(category):
    assert fingerprint(model_of(category)) == fingerprint(variants(category)[0][0])
    assert any(
        fingerprint(model_of(category, seed)) != fingerprint(model_of(category)) for seed in range(1, 12)
    )


@pytest.mark.parametrize("category", MADE_TO_MEASURE)
@pytest.mark.parametrize("width_m", [0.1, 0.45, 1.37, 4])
def test_things_made_to_measure_take_the_width_asked_for(category, width_m):
    model = model_of(category, width_m=width_m)
    assert model.size[0] == pytest.approx(width_m)
    assert np.ptp(np.concatenate([part.vertices[:, 0] for part in model.parts])) == pytest.approx(width_m)


def test_a_toilet_does_not_stretch():
    assert model_of("toilet", width_m=3).size == model_of("toilet").size


@pytest.mark.parametrize(
    ("category", "axis", "least_m", "most_m"),
    [
        ("bed", 1, 1.9, 2.25),
        ("chair", 2, 0.75, 1.05),
        ("desk", 2, 0.72, 0.78),
        ("refrigerator", 2, 1.5, 2),
        ("washing machine", 0, 0.59, 0.61),
        ("ping pong table", 0, 2.73, 2.75),
        ("bathtub", 0, 1.5, 1.8),
        ("bicycle", 0, 1.6, 1.9),
        ("laptop", 0, 0.28, 0.4),
        ("wine bottle", 2, 0.28, 0.34),
    ],
)
def test_objects_have_their_everyday_sizes(category, axis, least_m, most_m):
    assert all(least_m <= model.size[axis] <= most_m for model, _ in variants(category))


@pytest.mark.parametrize("category", ["sofa", "chair", "bed", "toilet", "stove"])
def test_the_tall_back_of_a_thing_is_towards_plus_y(category):
    for model, mesh in variants(category):
        assert mesh.vertices[mesh.vertices[:, 2].argmax(), 1] > model.size[1] / 8


def test_kitchen_units_from_like_generators_share_their_paint():
    for seed in SEEDS:
        units = [model_of(name, seed) for name in ("kitchen counter", "kitchen sink", "wall cabinet")]
        assert (
            len({part.material for unit in units for part in unit.parts if part.material.pattern == "door"})
            == 1
        )


def test_lookalikes_are_mutual_and_name_other_categories():
    assert "armchair" in CATEGORIES["sofa"].lookalikes
    for name, category in CATEGORIES.items():
        assert name not in category.lookalikes
        assert all(name in CATEGORIES[other].lookalikes for other in category.lookalikes)


def test_every_category_was_measured_and_only_recognised_ones_are_nameable():
    results = {result.category: result for result in measured()}
    assert results.keys() == CATEGORIES.keys()
    for name, category in CATEGORIES.items():
        assert category.nameable == (2 * results[name].top_1 > results[name].views)
        assert not results[name].confused or results[name].taken_for in category.lookalikes
    assert sum(category.nameable for category in CATEGORIES.values()) >= 50


def test_being_named_in_only_half_of_the_views_is_not_being_recognised():
    assert not Recognition("sofa", 10, 5, 10, "bench", 5).recognised
    assert Recognition("sofa", 10, 6, 10, "bench", 4).recognised


def test_an_unknown_category_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"no category 'couch'.*'sofa'"):
        model_of("couch")


@pytest.mark.parametrize("width_m", [0, -1, 1200, float("nan")])
def test_an_impossible_width_is_refused(width_m):
    with pytest.raises(InputError, match=r"from 0\.1 to 30"):
        model_of("desk", width_m=width_m)


@pytest.mark.parametrize(
    ("shape", "volume"),
    [
        (shapes.box(1, 2, 3), 6),
        (shapes.box(1, 2, 3).scaled(x=-1), 6),
        (shapes.rounded(1, 2, 3, 1e-4), 6),
        (shapes.cylinder(1, 2, sides=200), 2 * np.pi),
        (shapes.ball(1, 200), 4 / 3 * np.pi),
        (shapes.rod((1, 2, 3), (4, 6, 3), 0.5), 5),
        (shapes.section([(0, 0), (0, 2), (1, 2), (1, 1), (2, 1), (2, 0)], 2), 6),
    ],
)
def test_solids_enclose_the_volume_that_geometry_says(shape, volume):
    assert trimesh.Trimesh(shape.vertices, shape.faces).volume == pytest.approx(volume, rel=0.002)
