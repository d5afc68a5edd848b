"""Put the dataset, the metric and the Space on the Hugging Face Hub.

Sign in first with `hf auth login`. The private half of a secret set only ever goes to a private
repository. The Space needs a token of its own: put one in GST_SPACE_TOKEN, or add it later.
"""

import argparse
import os

from gstkit.cli.arguments import add_data


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("namespace", metavar="NAMESPACE", help="your account or organisation")
    add_data(parser)
    parser.add_argument(
        "--name", help="of the dataset and the Space (default: the benchmark's, as in gst-bench)"
    )
    parser.add_argument("--private", action="store_true", help="make every repository private")
    parser.add_argument("--dry-run", action="store_true", help="show what would go where, and send nothing")


def run(args: argparse.Namespace) -> None:
    from gstkit.board.publishing import plan, publish
    from gstkit.cli.tables import table
    from gstkit.data import open_dataset

    dataset = open_dataset(args.data)
    uploads = plan(dataset, args.namespace, args.name, args.private)
    rows = [
        [
            f"{u.repo_type}s/{u.repo_id}",
            u.what,
            "private" if u.private else "public",
            f"{len(u.files):,}",
            f"{u.size / 2**20:,.1f}",
        ]
        for u in uploads
    ]
    print(table(["Repository", "Holds", "Visibility", "Files", "MiB"], rows), end="\n\n", flush=True)
    space = uploads[-1]
    if dataset.manifest.source == "official":
        print("These questions are their authors' work. Check that their terms let you share them.")
    if dataset.manifest.answers == "withheld" and space.variables["GST_DATA"] == uploads[0].repo_id:
        print(
            "The private half is not beside this folder, so the Space will show questions but score nothing."
        )
    if args.dry_run:
        print("This was a dry run. Nothing was sent.")
        return
    token = os.environ.get("GST_SPACE_TOKEN")
    publish(uploads, token)
    print(f"Published {space.url}")
    if not token:
        print(
            f"Before it can start, it needs the secret HF_TOKEN, at {space.url}/settings: a token that may "
            f"read {space.variables['GST_DATA']} and write {space.variables['GST_ARCHIVE']}."
        )
