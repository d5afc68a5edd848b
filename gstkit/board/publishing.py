"""Put a dataset, the metric and the Space on the Hub: first a plan, then its uploads."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, constants, errors

from gstkit.board import shipping
from gstkit.board.archive import cause_of
from gstkit.data import DatasetFolder
from gstkit.data.card import CARD
from gstkit.data.halves import other_half
from gstkit.data.manifest import MANIFEST
from gstkit.data.media import MEDIA
from gstkit.data.writing import DATA, WORLDS
from gstkit.errors import InputError, quote

# The Hub advises against larger commits. Each is kept, so an interrupted upload resumes.
_FILES_A_COMMIT = 500
_ARCHIVE_CARD = (
    b"# A GST-Bench leaderboard's archive\n\nThe Space writes here, and rebuilds its board from here.\n"
)


@dataclass(frozen=True)
class Upload:
    what: str
    repo_id: str
    repo_type: str
    private: bool
    files: Mapping[str, Path | bytes]  # Those that point to others come last.
    owns: tuple[str, ...] = ()  # Folders where whatever is not among `files` is deleted.
    sdk: str | None = None
    variables: Mapping[str, str] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(
            len(file) if isinstance(file, bytes) else file.stat().st_size for file in self.files.values()
        )

    @property
    def url(self) -> str:
        return f"{constants.ENDPOINT}/{self.repo_type}s/{self.repo_id}"


def plan(
    dataset: DatasetFolder, namespace: str, name: str | None = None, private: bool = False
) -> list[Upload]:
    """Touches no network. The private half of a secret set, and the archive, are always private."""
    name = dataset.benchmark.name.lower() if name is None else name  # No benchmark replaces another there.
    for part in (namespace, name):
        if not re.fullmatch(r"\w+([.-]\w+)*", part, re.ASCII) or len(part) > 80:
            raise InputError(
                f"{quote(part)} is not a name on the Hub. Use letters, digits, - and _, without a /"
            )
    base = f"{namespace}/{name}"
    halves = {half.manifest.answers: half for half in (dataset, other_half(dataset)) if half}
    uploads = []
    if public := halves.get("included") or halves.get("withheld"):
        uploads.append(_dataset("dataset", public, base, private))
    if secret := halves.get("secret"):
        uploads.append(_dataset("dataset with answers", secret, f"{base}-private", True))
    settings = {"GST_DATA": uploads[-1].repo_id, "GST_ARCHIVE": f"{base}-board"}
    metric = f"{namespace}/gst_metric"
    wheel_url = f"{constants.ENDPOINT}/spaces/{metric}/resolve/main/{shipping.WHEEL}"
    return [
        *uploads,
        Upload("board's archive", settings["GST_ARCHIVE"], "dataset", True, {CARD: _ARCHIVE_CARD}),
        Upload("metric", metric, "space", private, shipping.metric_files(wheel_url), sdk="static"),
        Upload(
            "Space",
            base,
            "space",
            private,
            shipping.space_files(),
            ("gstkit/", "gst_space/"),
            "gradio",
            settings,
        ),
    ]


def _dataset(what: str, dataset: DatasetFolder, repo_id: str, private: bool) -> Upload:
    """Only what the manifest and the rows name. Whatever else is kept in the folder stays here."""
    withheld = dataset.manifest.answers == "withheld"
    names: set[str] = set()
    for config, record in dataset.manifest.configs.items():
        names |= record.files.keys()
        for question in dataset.questions(config):
            if withheld and record.split == "test" and (question.answer or question.truth):
                raise InputError(
                    f"{dataset.path} says that it withholds its answers, but {quote(question.uid)} has one. "
                    "Nothing was uploaded"
                )
            names.update(question.media)
    if not withheld:
        worlds = (path for path in (dataset.path / WORLDS).rglob("*") if path.is_file())
        names.update(path.relative_to(dataset.path).as_posix() for path in worlds)
    files = {name: dataset.locate(name) for name in (*sorted(names), CARD, MANIFEST)}
    return Upload(what, repo_id, "dataset", private, files, (f"{DATA}/", f"{MEDIA}/", f"{WORLDS}/"))


def publish(uploads: Sequence[Upload], space_token: str | None = None) -> None:
    """No repository's visibility is ever changed, and all are checked before the first file goes."""
    api = HfApi()
    for upload in uploads:
        with _explained(upload):
            api.create_repo(
                upload.repo_id,
                repo_type=upload.repo_type,
                private=upload.private,
                space_sdk=upload.sdk,
                exist_ok=True,
            )
            is_private = api.repo_info(upload.repo_id, repo_type=upload.repo_type).private
        if upload.private and not is_private:
            raise InputError(
                f"{upload.url} is public, and the {upload.what} must stay private, so nothing was uploaded. "
                "Make that repository private, or choose another `name=`"
            )
    for upload in uploads:
        with _explained(upload):
            for key, value in upload.variables.items():
                api.add_space_variable(upload.repo_id, key, value)
            if upload.variables and space_token:
                api.add_space_secret(upload.repo_id, "HF_TOKEN", space_token)
            _send(api, upload)


def _send(api: HfApi, upload: Upload) -> None:
    names = list(upload.files)
    there = api.list_repo_files(upload.repo_id, repo_type=upload.repo_type)
    stale = [name for name in there if name.startswith(upload.owns) and name not in upload.files]
    # Counted from the end, so that the card, the manifest and the deletions share the last commit.
    for end in reversed(range(len(names), 0, -_FILES_A_COMMIT)):
        print(f"Uploading the {upload.what}: {end:,} of {len(names):,} files", file=sys.stderr)
        batch = names[max(0, end - _FILES_A_COMMIT) : end]
        additions = [CommitOperationAdd(name, upload.files[name]) for name in batch]
        deletions = [CommitOperationDelete(name) for name in stale if end == len(names)]
        api.create_commit(
            upload.repo_id,
            [*deletions, *additions],
            commit_message=f"Publish the {upload.what}",
            repo_type=upload.repo_type,
        )


@contextmanager
def _explained(upload: Upload) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The Hub's client lets its HTTP library's own errors through.
        refused = isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403)
        advice = (
            "Run `hf auth login` with a token that may write there" if refused else "Run this again to resume"
        )
        raise InputError(f"publishing {upload.repo_id} failed ({cause_of(error)}). {advice}") from error
