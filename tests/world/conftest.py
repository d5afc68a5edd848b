import pytest

from gstkit.world import BUILDING_KINDS, area_range, make_world

# Each kind at its most cramped, and at a size of the seed's choosing.
CASES = [
    (seed, kind, area) for seed, kind in enumerate(BUILDING_KINDS) for area in (area_range(kind)[0], None)
]


@pytest.fixture(scope="session", params=CASES, ids=lambda case: f"{case[1]}-{case[2] or 'any'}")
def world(request):
    return make_world(*request.param)


@pytest.fixture(scope="session")
def flat():
    return make_world(3, "flat", 60)
