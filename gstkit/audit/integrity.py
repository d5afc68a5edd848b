"""Whether a folder is what its manifest says, and its rows are well formed."""

from collections import Counter
from collections.abc import Iterator

from tqdm import tqdm

from gstkit.data import DatasetFolder, Question
from gstkit.data.fingerprints import Fingerprint, combined_fingerprint
from gstkit.data.media import media_name, sha256_of
from gstkit.errors import InputError, quote
from gstkit.scoring.grades import read_answer
from gstkit.tasks import CONFIGS, TASKS


def file_problems(dataset: DatasetFolder) -> Iterator[str]:
    """Each file is there, and has the hash that the manifest or its own name states."""
    try:
        for record in dataset.manifest.configs.values():
            for relative, sha256 in record.files.items():
                if sha256_of(dataset.locate(relative)) != sha256:
                    yield f"{relative} has changed since the folder was written"
        media = {
            path for name in dataset.manifest.configs for q in dataset.questions(name) for path in q.media
        }
    except InputError as error:
        yield str(error)
        return
    for relative in tqdm(sorted(media), "Files", unit=" file", disable=None, leave=False):
        try:
            path = dataset.locate(relative)
            if media_name(sha256_of(path), path.suffix) != relative:
                yield f"{relative} has changed since the folder was written"
        except InputError as error:
            yield str(error)


def row_problems(dataset: DatasetFolder) -> Iterator[str]:
    manifest = dataset.manifest
    for name, record in manifest.configs.items():
        fingerprint, uids = Fingerprint(), set()
        tasks: Counter[str] = Counter()
        answered = manifest.answers != "withheld" or record.split == "train"
        for question in dataset.questions(name):
            fingerprint.add(question)
            tasks[question.task] += 1
            if question.uid in uids:
                yield f"{name} has the uid {quote(question.uid)} twice"
            uids.add(question.uid)
            yield from (
                f"{quote(question.uid)}: {problem}" for problem in _malformed(question, name, answered)
            )
        if tasks != record.tasks:
            yield f"the counts of {name} differ from the manifest's"
        if answered and fingerprint.text() != record.fingerprint:
            yield f"the fingerprint of {name} differs from the manifest's"
    if combined_fingerprint(manifest.configs) != manifest.fingerprint:
        yield "the folder's fingerprint does not follow from those of its configs"


def _malformed(question: Question, config: str, answered: bool) -> Iterator[str]:
    task = TASKS.get(question.task)
    if task is None or task not in CONFIGS[config].tasks:
        yield f"{quote(question.task)} is not a task of {config}"
        return
    if bool(task.video) != bool(question.video):
        yield "it lacks its video" if task.video else "it has a video, though its task has none"
    if answered and question.answer is None:
        yield "it has no answer"
    try:
        read_answer(question.answer, task)
    except InputError as error:
        yield str(error)
