"""Fetch a dataset repository from the Hugging Face Hub."""

import re
from collections.abc import Sequence
from pathlib import Path

from gstkit.errors import InputError, quote


def is_hub_id(source: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", source) is not None and not Path(source).exists()


def download(repo_id: str, revision: str | None = None, files: Sequence[str] | None = None) -> Path:
    """The repository's snapshot in the Hub's cache, which is named for its commit. Resumes."""
    from huggingface_hub import errors, snapshot_download

    try:
        patterns = None if files is None else list(files)
        return Path(
            snapshot_download(repo_id, repo_type="dataset", revision=revision, allow_patterns=patterns)
        )
    except errors.RevisionNotFoundError:
        raise InputError(f"the Hub dataset {repo_id} has no revision {quote(revision)}") from None
    except errors.GatedRepoError:
        raise InputError(
            f"the Hub dataset {repo_id} is gated. Accept its terms, then run `hf auth login`"
        ) from None
    except errors.RepositoryNotFoundError:
        raise InputError(
            f"{repo_id} is neither a folder nor a dataset on the Hub. If it is private, run `hf auth login`"
        ) from None
    except Exception as error:  # The Hub's client lets its HTTP library's own errors through.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{repo_id} is not a folder, and fetching it from the Hub failed ({cause}). "
            "Run the command again to resume, or download the release and name its folder"
        ) from error
