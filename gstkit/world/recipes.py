"""What goes into each kind of room, most important first."""

from dataclasses import dataclass
from typing import Literal

from gstkit.world import arrangements as a
from gstkit.world.arrangements import Arrangement, bank, kitchen_run, single

# "wall": anywhere along one. "snug": in a corner or next to other furniture. "front": the middle of a wall,
# which later rows face. "middle": clear of the walls. "rows": repeated over the whole floor. "loose": dropped
# anywhere, at any angle.
Where = Literal["wall", "snug", "front", "middle", "rows", "loose"]


@dataclass(frozen=True)
class Step:
    where: Where
    arrangement: Arrangement
    odds: float = 1
    every_m2: float | None = None  # Done once for each so many square metres, if not just once.
    otherwise: "Step | None" = None


COUNTER = "kitchen counter"
PLANT = Step("snug", single("potted plant", clear_m=0), 0.75, every_m2=22)
SHELF = Step("snug", single("bookshelf"))
BIN = Step("snug", single("trash can", clear_m=0))
BOXES = Step("snug", single("cardboard box", clear_m=0), every_m2=4)
RUG = Step("middle", single("rug", clear_m=0), 0.7)
BENCH = Step("wall", single("bench", above="painting"), every_m2=22)
SIDEBOARD = Step("wall", single("dresser", "vase", "books", above="painting"))
ARMCHAIR = Step("snug", a.reading_corner)
SEATING = Step("wall", a.seating, otherwise=ARMCHAIR)
FILES = Step("snug", bank("filing cabinet", 3))
DESK = Step("wall", a.desk)
HOST_DESK = Step("wall", a.host_desk, otherwise=DESK)
TOWEL = Step("wall", single("towel", clear_m=0.3))
BOARD = Step("front", single("whiteboard", clear_m=0.9))
SMALL_TABLE = Step("middle", a.round_table(4), otherwise=Step("wall", a.round_table(2)))
SINK = Step(
    "snug", kitchen_run(COUNTER, "kitchen sink", COUNTER), otherwise=Step("snug", single("kitchen sink"))
)
KITCHEN = (
    Step("snug", kitchen_run(COUNTER, "kitchen sink", "dishwasher"), otherwise=SINK),
    Step("snug", kitchen_run(COUNTER, "stove", COUNTER), otherwise=Step("snug", single("stove"))),
    Step("snug", single("refrigerator")),
    BIN,
)
CORRIDOR = (Step("wall", single("side table", "vase", clear_m=0), 0.6), PLANT)
DINING = (
    Step(
        "middle",
        a.table(2.4, carries=("vase",), rug=True),
        otherwise=Step("wall", a.table(1.6, carries=("vase",)), otherwise=SMALL_TABLE),
    ),
    SIDEBOARD,
    PLANT,
)

# fmt: off
RECIPES: dict[str, tuple[Step, ...]] = {
    "corridor": CORRIDOR,
    "living room": (Step("wall", a.lounge, otherwise=SEATING), SHELF, PLANT, Step("snug", a.reading_corner, 0.4)),
    "kitchen": (*KITCHEN, Step("middle", a.round_table(4), 0.8, otherwise=Step("wall", a.round_table(2)))),
    "dining room": DINING,
    "bedroom": (
        Step("wall", a.bed), Step("snug", single("wardrobe")),
        Step("wall", single("dresser", "vase", above="mirror")), Step("snug", a.reading_corner, 0.4), PLANT,
    ),
    "child's room": (
        Step("snug", single("bunk bed"), otherwise=Step("snug", single("crib"))), DESK, RUG, SHELF,
        Step("snug", single("dresser", "books"), 0.6),
    ),
    "bathroom": (
        Step("snug", single("bathtub"), 0.65, otherwise=Step("snug", single("shower"))),
        Step("wall", single("toilet")), Step("wall", single("bathroom sink", above="mirror")), TOWEL, BIN,
    ),
    "study": (DESK, Step("snug", bank("bookshelf", 2)), RUG, ARMCHAIR, PLANT),
    "laundry": (Step("snug", single("washing machine")), Step("snug", kitchen_run(COUNTER)), TOWEL, BOXES),
    "games room": (
        Step("middle", single("pool table", clear_m=0), 0.55,
             otherwise=Step("middle", single("ping pong table", clear_m=0))),
        SEATING, SHELF, PLANT,
    ),
    "store": (Step("snug", bank("bookshelf", 2)), BOXES),
    "lobby": (HOST_DESK, SEATING, BENCH, PLANT, PLANT),
    "open office": (BOARD, Step("rows", a.desk_island), FILES, DESK, SHELF, PLANT, BIN),
    "office": (HOST_DESK, SHELF, FILES, Step("snug", a.reading_corner, 0.5), RUG, PLANT, BIN),
    "meeting room": (
        Step("middle", a.table(3.2, "office chair", ("books",)), otherwise=SMALL_TABLE), BOARD,
        Step("wall", single("tv stand", "television"), 0.6), PLANT,
    ),
    "break room": (SINK, Step("snug", single("refrigerator")), SMALL_TABLE, SEATING, BIN, PLANT),
    "copy room": (Step("wall", single("photocopier")), FILES, SHELF, BIN, BOXES),
    "washroom": (
        Step("snug", bank("toilet", 3, 0.55)), Step("wall", bank("bathroom sink", 2, 0.15, "mirror")), TOWEL, BIN,
    ),
    "classroom": (
        Step("front", single("chalkboard", clear_m=1.1), otherwise=BOARD), Step("rows", a.pupil_desks),
        HOST_DESK, SHELF, BIN, PLANT,
    ),
    "laboratory": (BOARD, SINK, Step("rows", a.workbench), Step("snug", kitchen_run(COUNTER)), FILES, BIN),
    "art room": (SINK, Step("middle", a.table(2.4, "stool", ("vase",)), every_m2=20), SHELF, BOXES, PLANT),
    "library": (
        Step("snug", bank("bookshelf", 4), every_m2=18), Step("middle", a.round_table(4, ("books",))),
        Step("middle", a.stacks, every_m2=20), ARMCHAIR, PLANT,
    ),
    "canteen": (SINK, Step("rows", a.table(1.9, carries=("vase",))), BIN, PLANT),
    "dining hall": (
        Step("snug", bank("booth", 3, 0.04)), Step("rows", a.round_table(4, ("vase", "wine bottle"))),
        Step("wall", a.round_table(2), every_m2=25), PLANT,
    ),
    "bar": (Step("wall", a.bar), Step("middle", a.round_table(2, ("wine bottle",)), every_m2=16), SEATING, PLANT),
    "private dining room": DINING,
    "restaurant kitchen": (
        *KITCHEN, Step("middle", single(COUNTER, "wine bottle", clear_m=0)), Step("snug", kitchen_run(COUNTER)),
    ),
    "wine cellar": (Step("snug", bank("wine rack", 3)), Step("snug", bank("barrel", 2, 0.05)), BOXES),
}

# Things that a building has at most one of, so that a question can name them, and the rooms that suit them.
_DESK_THINGS = ("laptop", "telephone", "globe")
_COUNTER_THINGS = ("microwave", "toaster", "kettle", "coffee machine", "fruit bowl")
_STORED = ("ladder", "bicycle", "traffic cone", "suitcase", "standing fan", "ironing board")
_PARLOUR = ("piano", "fireplace", "grandfather clock", "aquarium", "floor lamp", "wall clock", "ceiling fan")
LANDMARKS: dict[str, tuple[str, ...]] = {
    "corridor": ("coat rack", "grandfather clock", "fire extinguisher", "wall clock", "suitcase", "world map"),
    "living room": (*_PARLOUR, "guitar", "standing fan", "coat rack", "laptop"),
    "kitchen": (*_COUNTER_THINGS, "cooking pot", "wall clock"),
    "dining room": (*_PARLOUR, "fruit bowl", "wine rack"),
    "bedroom": ("suitcase", "guitar", "crib", "standing fan", "treadmill", "floor lamp", "telephone", "radiator"),
    "child's room": ("teddy bear", "globe", "easel", "guitar", "world map", "dartboard", "microscope"),
    "bathroom": ("radiator",),
    "study": (*_DESK_THINGS, "easel", "world map", "floor lamp", "guitar", "treadmill"),
    "laundry": ("ironing board", "ladder", "standing fan"),
    "games room": ("dartboard", "treadmill", "guitar", "aquarium", "bicycle", "piano", "ceiling fan"),
    "store": (*_STORED, "fire extinguisher"),
    "lobby": ("aquarium", "coat rack", "vending machine", "water cooler", "telephone", "grandfather clock",
              "bicycle", "traffic cone", "suitcase", "exit sign", "piano"),
    "open office": (*_DESK_THINGS, "water cooler", "standing fan", "coat rack", "wall clock", "bicycle", "ladder"),
    "office": (*_DESK_THINGS, "floor lamp", "coat rack", "suitcase", "standing fan", "radiator", "guitar"),
    "meeting room": ("laptop", "telephone", "easel", "world map", "wall clock", "water cooler", "floor lamp"),
    "break room": (*_COUNTER_THINGS, "vending machine", "dartboard", "water cooler"),
    "copy room": ("server rack", "ladder", "fire extinguisher", "standing fan"),
    "washroom": ("traffic cone", "radiator"),
    "classroom": ("globe", "world map", "wall clock", "piano", "aquarium", "standing fan", "teddy bear", "guitar"),
    "laboratory": ("microscope", "fire extinguisher", "aquarium", "laptop", "server rack", "kettle"),
    "art room": ("easel", "guitar", "ladder", "fruit bowl", "piano", "standing fan"),
    "library": ("globe", "ladder", "grandfather clock", "floor lamp", "laptop", "world map", "fireplace"),
    "canteen": ("vending machine", "cash register", "microwave", "water cooler", "fruit bowl", "cooking pot"),
    "dining hall": (*_PARLOUR, "coat rack", "cash register", "easel", "guitar", "exit sign", "standing fan"),
    "bar": ("cash register", "dartboard", "guitar", "coffee machine", "piano", "ceiling fan", "telephone"),
    "private dining room": (*_PARLOUR, "fruit bowl", "coat rack"),
    "restaurant kitchen": (*_COUNTER_THINGS, "cooking pot", "fire extinguisher"),
    "wine cellar": ("ladder", "standing fan"),
}
# fmt: on

# Only in these kinds of building, and before the room's own recipe.
CORRIDOR_EXTRAS = {
    "school": (Step("wall", single("lockers"), every_m2=14), BENCH),
    "office": (BENCH,),
}

# Landmarks that may stand away from the walls, so that targets are not all at the edges of rooms.
FREE_STANDING = ("easel", "ladder", "traffic cone", "standing fan", "suitcase", "ironing board", "bicycle")

# What small things stand on, best first. Without any, they get a side table.
HOSTS = {
    **dict.fromkeys(
        (*_COUNTER_THINGS, "cooking pot"), (COUNTER, "dishwasher", "bar counter", "dining table")
    ),
    **dict.fromkeys((*_DESK_THINGS, "microscope"), ("dining table", "desk", "coffee table", "dresser")),
    "fruit bowl": ("dining table", "round table", COUNTER),
    "cash register": ("bar counter", COUNTER),
    "teddy bear": ("dresser", "desk"),
}
