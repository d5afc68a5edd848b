"""A build whose scenes run on a Ray cluster, or whose files go to an fsspec location, or both.

Whoever makes a scene sends its files straight to the location, and its result last. The driver then reads
the results, which are text, and writes the shards and the manifest from them.
"""

import json
import logging
import secrets
import shutil
import socket
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import fsspec

from gstkit.data import DatasetFolder, Question, open_dataset
from gstkit.data.card import CARD
from gstkit.data.checksums import CHECKSUMS, sha256_of, write_checksums
from gstkit.data.folder import leaves_folder
from gstkit.data.manifest import MANIFEST, read_manifest
from gstkit.data.writing import WORK, WORLDS, drafting
from gstkit.errors import InputError, quote
from gstkit.files import replacing
from gstkit.generate.assembly import assemble, with_progress
from gstkit.generate.jobs import make_scene, result_file, run_jobs
from gstkit.generate.settings import Job, Settings
from gstkit.render.renderer import usable_cores

MOST_QUEUED = 2048  # Scenes that Ray knows of at once: enough to make a large cluster scale up.
RETRIES = 5  # For a scene whose worker died, or whose files could not be sent.
_CONNECT_S = 10  # Ray itself would go on trying for many minutes.
_LABEL = f"{WORK}/job"


@dataclass(frozen=True)
class Location:
    """A folder on any file system that fsspec knows. Each machine opens it with its own credentials."""

    url: str

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Location, (self.url,)

    @cached_property
    def _opened(self) -> tuple[fsspec.AbstractFileSystem, str]:
        files, root = fsspec.url_to_fs(self.url)
        return files, root.rstrip("/")

    @property
    def files(self) -> fsspec.AbstractFileSystem:
        return self._opened[0]

    def path(self, relative: str = "") -> str:
        return f"{self._opened[1]}/{relative}".rstrip("/")

    def names(self, folder: str = "") -> set[str]:
        self.files.invalidate_cache()  # Other machines write here too.
        try:
            listed = self.files.ls(self.path(folder), detail=False)
        except FileNotFoundError:
            return set()
        return {name.rstrip("/").rpartition("/")[2] for name in listed}

    def read_json(self, relative: str) -> Any:
        try:
            return json.loads(self.files.cat_file(self.path(relative)))
        except (FileNotFoundError, ValueError):
            return None

    def send(self, folder: Path, relatives: Iterable[str]) -> None:
        """Whatever is there is overwritten, since a worker that died may have left a part of it."""
        for relative in relatives:
            self._make_parent(relative)
            self.files.put_file(str(folder / relative), self.path(relative))

    def commit(self, relative: str, content: bytes) -> None:
        """For a file whose presence says that others are whole. It appears whole, or not at all."""
        scratch = f"{WORK}/.{secrets.token_hex(6)}.partial"
        self._make_parent(scratch)
        self.files.pipe_file(self.path(scratch), content)
        self.files.mv(self.path(scratch), self.path(relative))

    def _make_parent(self, relative: str) -> None:
        self.files.makedirs(self.path(relative).rpartition("/")[0], exist_ok=True)


@dataclass(frozen=True)
class StoredDataset(DatasetFolder):
    """A dataset at a location. Its `path` is a temporary folder, to which files come when first asked for."""

    location: Location
    _keeps_path: TemporaryDirectory[str]

    def locate(self, relative: str) -> Path:
        if not leaves_folder(relative) and not (self.path / relative).exists():
            with replacing(self.path / relative) as scratch:
                self.location.files.get_file(self.location.path(relative), str(scratch))
        return super().locate(relative)


def is_url(out: object) -> bool:
    return isinstance(out, str) and "://" in out


def build(settings: Settings, out: str | Path, workers: int | None, ray: str | None) -> DatasetFolder:
    """The questions of a local build. With `ray`, `workers` limits the scenes under way at once."""
    if ray:
        _check_cluster(ray)
    if is_url(out):
        location = Location(str(out))
        if _claim(location, settings):
            _fill(location, settings, workers, ray)
        if WORK in location.names():
            location.files.rm(location.path(WORK), recursive=True)
        cache = TemporaryDirectory(prefix="gst-bench-")
        location.files.get_file(location.path(MANIFEST), str(Path(cache.name, MANIFEST)))
        return StoredDataset(Path(cache.name), read_manifest(Path(cache.name)), location, cache)
    with drafting(Path(out), settings.as_dict()) as draft:
        _fill(Location(str(draft)), settings, workers, ray)
    return open_dataset(out)


def _claim(location: Location, settings: Settings) -> bool:
    """Whether there is work left. Nothing at a location is replaced: there is no atomic way to do it."""
    try:
        names = location.names()
    except Exception as error:  # A missing driver, no credentials: each store has errors of its own.
        raise InputError(f"cannot open {location.url}: {error}") from error
    wanted = settings.as_dict()
    if MANIFEST in names:
        manifest = location.read_json(MANIFEST)
        if isinstance(manifest, dict) and wanted.items() <= manifest.get("origin", {}).items():
            return False
    elif location.read_json(_LABEL) == wanted:
        return True
    elif not names - {WORK} and "job" not in location.names(WORK):
        location.commit(_LABEL, json.dumps(wanted).encode())
        return True
    raise InputError(
        f"{location.url} holds something other than a build with these settings, so it is left alone. "
        "Choose another `out=`"
    )


def _fill(location: Location, settings: Settings, workers: int | None, ray: str | None) -> None:
    jobs = list(settings.jobs())
    present = {f"{WORK}/{name}" for name in location.names(WORK)}
    pending = [job for job in jobs if result_file(job) not in present]
    finished = (
        _on_ray(pending, location, workers, ray) if ray else _on_this_machine(pending, location, workers)
    )
    with closing(finished):
        with_progress(finished, len(pending), len(jobs))

    keeper = TemporaryDirectory(prefix="gst-bench-")
    with keeper as name:
        staging = Path(name)
        results = [result_file(job) for job in jobs]
        (staging / WORK).mkdir()
        location.files.invalidate_cache()
        location.files.get(
            [location.path(each) for each in results], [str(staging / each) for each in results]
        )
        # The shortcut solvers look at a bounded number of maps, and at no video.
        assemble(
            staging, settings, view=lambda made: StoredDataset(made.path, made.manifest, location, keeper)
        )
        shards = [shard for record in read_manifest(staging).configs.values() for shard in record.files]
        worlds = (json.loads((staging / each).read_bytes()).get("checksums", {}) for each in results)
        write_checksums(staging, [CARD], {name: sha256 for own in worlds for name, sha256 in own.items()})
        location.send(staging, [*shards, CARD, CHECKSUMS])
        location.commit(MANIFEST, (staging / MANIFEST).read_bytes())


def _deliver(job: Job, folder: Path, location: Location) -> None:
    """Move a finished scene from a local folder to the location."""
    result = json.loads((folder / result_file(job)).read_bytes())
    media = sorted({path for row in result["rows"] for path in Question.from_row(row).media})
    world = folder / WORLDS / job.scene
    checksums = {path.relative_to(folder).as_posix(): sha256_of(path) for path in world.iterdir()}
    location.send(folder, [*media, *checksums])
    location.commit(result_file(job), json.dumps(result | {"checksums": checksums}).encode())
    shutil.rmtree(world)
    for relative in (*media, result_file(job)):
        (folder / relative).unlink()


def _on_this_machine(
    jobs: Sequence[Job], location: Location, workers: int | None
) -> Generator[Job, None, None]:
    with (
        TemporaryDirectory(prefix="gst-bench-") as folder,
        closing(run_jobs(jobs, Path(folder), workers or usable_cores())) as finished,  # type: ignore[type-var]
    ):
        for job in finished:
            _deliver(job, Path(folder), location)
            yield job


def scene_task(job: Job, location: Location) -> Job:
    """Runs on a node of the cluster."""
    label = location.read_json(_LABEL)
    if label is None:
        raise InputError(
            f"the node {socket.gethostname()} cannot see {location.url}. Give `out=` as a folder that all "
            "nodes share, or as a URL such as s3://BUCKET/FOLDER"
        )
    if label != job.settings.as_dict():
        raise InputError(
            f"the node {socket.gethostname()} has another release of gst-bench. Install this one"
        )
    with TemporaryDirectory(prefix="gst-bench-") as folder:
        make_scene(job, Path(folder))
        _deliver(job, Path(folder), location)
    return job


def _on_ray(
    jobs: Sequence[Job], location: Location, most: int | None, address: str
) -> Generator[Job, None, None]:
    with _connected(address) as ray:
        task = ray.remote(num_cpus=1, max_retries=RETRIES, retry_exceptions=[OSError])(scene_task)
        remaining = iter(jobs)
        queued: list[Any] = []
        try:
            while True:
                room = (most or MOST_QUEUED) - len(queued)
                queued += [task.remote(job, location) for job in islice(remaining, room)]
                if not queued:
                    return
                [done], queued = ray.wait(queued)
                yield ray.get(done)
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", error)
            raise InputError(
                f"a scene failed on the cluster: {cause if isinstance(cause, InputError) else error}\n"
                "Finished scenes are kept. Run the command again to resume"
            ) from None
        finally:
            for reference in queued:
                ray.cancel(reference)


def _check_cluster(address: str) -> None:
    if find_spec("ray") is None:
        raise InputError('`ray=` needs the extra of that name. In the checkout: pip install ".[ray]"')
    if address == "auto":
        return
    try:
        head = urlsplit(address if is_url(address) else f"//{address}")
        if not (head.hostname and head.port):
            raise ValueError("expected HOST:PORT, ray://HOST:PORT or auto")
        socket.create_connection((head.hostname, head.port), _CONNECT_S).close()
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Ray cluster answers at {quote(address)} ({error}). Start one with `ray start --head`"
        ) from None


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """A program that is connected already, such as a Ray job, keeps its connection."""
    import ray

    if ray.is_initialized():
        yield ray
        return
    try:
        ray.init(address, logging_level=logging.WARNING)
    except (RuntimeError, ray.exceptions.RayError) as error:  # Such as another version of Ray or of Python.
        raise InputError(f"cannot join the Ray cluster at {quote(address)}: {error}") from None
    try:
        yield ray
    finally:
        ray.shutdown()
