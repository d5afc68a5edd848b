"""Small releases of ViewSpatial-Bench and SpaceCast-Bench, in their documented formats."""

import io
import json
import random
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

# Type -> questions. Unequal, so that a mean over types differs from a mean over questions.
VIEWSPATIAL_TYPES = {
    "Camera perspective - Relative Direction": 24,
    "Camera perspective - Object View Orientation": 8,
    "Person perspective - Object View Orientation": 8,
    "Person perspective - Relative Direction": 8,
    "Person perspective - Scene Simulation Relative Direction": 12,
}
SPACECAST_TYPES = {
    "L1": ["Attachment", "Camera Direction", "Distance", "Object Direction", "Occlusion", "World Direction"],
    "L2": [
        *(f"Move {name}" for name in ("Camera Direction", "Distance", "Object Direction", "Occlusion")),
        *("Move World Direction", "Remove Occlusion", "Rotate Object Direction"),
    ],
    "L3": [f"Rotate {frame} Direction" for frame in ("Camera", "Object", "World")],
}
DIRECTIONS = ["left", "right", "front", "back", "front-left", "back-right"]
THINGS = ["a lamp", "book", "cup", "table lamp", "pillow", "plant", "radio", "vase", "clock", "bowl"]


def picture(seed, size=(64, 48), format="JPEG"):
    rng, buffer = random.Random(seed), io.BytesIO()
    Image.frombytes("RGB", (4, 3), rng.randbytes(36)).resize(size).save(buffer, format)
    return buffer.getvalue()


def viewspatial_records():
    rng, records = random.Random(0), []
    for name, count in VIEWSPATIAL_TYPES.items():
        for n in range(count):
            scan = f"scannetv2_val/scene{n // 2:04}_0{n % 2}/original_images"
            frames = 3 if "Simulation" in name else 1 if name.startswith("Camera perspective - Rel") else 0
            paths = [f"{scan}/{20 * frame}.jpg" for frame in range(frames)] or [f"val2017/{n:012}.jpg"]
            texts = rng.sample(DIRECTIONS, 2 if n == 7 else 4)
            lines = [f"{letter}. {text}" for letter, text in zip("ABCD", texts, strict=False)]
            records.append(
                {
                    "question_type": name,
                    "image_path": [f"ViewSpatial-Bench/{path}" for path in paths],
                    "question": f"Where is thing {len(records)}?",
                    "answer": rng.choice(lines),
                    "choices": "\n".join(lines),
                }
            )
    return records


def write_viewspatial(folder, records=None, zipped=True):
    """The pictures are always those of the whole release."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "ViewSpatial-Bench.json").write_text(json.dumps(records or viewspatial_records(), indent=1))
    for path in {path.partition("/")[2] for record in viewspatial_records() for path in record["image_path"]}:
        if zipped:
            with zipfile.ZipFile(folder / f"{path.partition('/')[0]}.zip", "a") as archive:
                archive.writestr(path, picture(path))
        else:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(picture(path))
    return folder


def spacecast_rows():
    """Twelve questions on attachment, which take several options, and four of each other category."""
    rng, rows = random.Random(0), []
    for level, names in SPACECAST_TYPES.items():
        for name in names:
            several = name == "Attachment"
            for n in range(12 if several else 4):
                scene = f"scene{len(rows) % 12:04}_00"
                large = [picture(scene, (1600, 1200), "PNG")] if not rows else []
                pictures = large + [picture(f"{scene} {view}") for view in range(1 + n % 3)]
                rows.append(
                    {
                        "images": [{"bytes": content, "path": f"{scene}/0.jpg"} for content in pictures],
                        "question_uid": f"q{len(rows):03}",
                        "dataset": "scannet",
                        "scene_id": scene,
                        "level": level,
                        "type": name,
                        "question": f"What happens to thing {len(rows)}?",
                        "options": THINGS if several else rng.sample(DIRECTIONS, 4),
                        "answer": rng.sample("ABCDEFGHIJ", 3 - n % 3) if several else [rng.choice("ABCD")],
                        "multi_select": several,
                    }
                )
    return rows


def write_spacecast(folder, rows=None):
    rows = rows or spacecast_rows()
    (folder / "data").mkdir(parents=True)
    (folder / "release_manifest.json").write_text(json.dumps({"questions": len(rows)}))
    for number, part in enumerate((rows[:30], rows[30:])):
        pq.write_table(pa.Table.from_pylist(part), folder / "data" / f"test-{number:05}-of-00002.parquet")
    return folder


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
