"""The Submit tab, and the same two steps as an API."""

from pathlib import Path
from typing import Any

import gradio as gr

from gst_space.markup import render
from gst_space.site import Site
from gstkit.board import FAMILIES, Entrant, Preview, Receipt
from gstkit.board.archive import cause_of
from gstkit.board.entries import LONGEST_NAME, MAX_UPLOAD_BYTES
from gstkit.data import Predictions, read_predictions
from gstkit.errors import InputError

# Scoring is bound by the processor, and each running upload is held in memory.
_AT_ONCE = 2


class Desk:
    """Gradio fills in `request` and `token` from their annotations."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def preview(self, file: str | None) -> dict[str, Any]:
        """Check a prediction file. Stores nothing."""
        try:
            return self._preview(file).as_dict()
        except InputError as error:
            raise gr.Error(self._told(error), print_exception=False) from None

    def submit(
        self,
        request: gr.Request,
        token: gr.OAuthToken | None,
        file: str | None,
        name: str,
        family: str = "other",
        size_b: float | None = None,
    ) -> dict[str, Any]:
        """Score a prediction file and put it on the leaderboard."""
        try:
            return self._submit(file, Entrant(name, family, size_b), request, token).as_dict()
        except InputError as error:
            raise gr.Error(self._told(error), print_exception=False) from None

    def show_preview(self, file: str | None) -> tuple[str, gr.Button]:
        # Problems go in the page, as text. Gradio's own error box would read them as HTML.
        try:
            preview = self._preview(file) if file else None
        except InputError as error:
            return render("outcome", problem=self._told(error)), gr.Button(interactive=False)
        return render("outcome", preview=preview), gr.Button(interactive=preview is not None)

    def show_receipt(
        self,
        request: gr.Request,
        token: gr.OAuthToken | None,
        file: str | None,
        name: str,
        family: str = "other",
        size_b: float | None = None,
    ) -> str:
        try:
            return render(
                "outcome", receipt=self._submit(file, Entrant(name, family, size_b), request, token)
            )
        except InputError as error:
            return render("outcome", problem=self._told(error))

    def _preview(self, file: str | None) -> Preview:
        return self._site.board.preview(self._read(file))

    def _submit(
        self, file: str | None, model: Entrant, request: gr.Request, token: gr.OAuthToken | None
    ) -> Receipt:
        site = self._site
        user = _account(token) if site.on_space else ""
        sender = user or request.client.host
        receipt = site.board.submit(
            self._read(file), model, user=user, sender=sender, daily_limit=site.daily_limit
        )
        site.warm()
        return receipt

    def _told(self, error: InputError) -> str:
        """Where the server keeps its dataset is no business of a visitor's."""
        return str(error).replace(f" in {self._site.dataset.path}", "")

    def _read(self, file: str | None) -> Predictions:
        if self._site.why_closed:
            raise InputError(self._site.why_closed)
        if not file:
            raise InputError("choose a prediction file first")
        if Path(file).stat().st_size > MAX_UPLOAD_BYTES:  # Gradio holds only uploads to this, not links.
            raise InputError(f"the file is larger than the limit of {MAX_UPLOAD_BYTES // 2**20} MiB")
        return read_predictions(file, Path(file).name)


def _account(token: gr.OAuthToken | None) -> str:
    from huggingface_hub import HfApi

    # An empty token would make the Hub's client fall back on the operator's own.
    if token is None or not token.token:
        raise InputError(
            "sign in with Hugging Face to submit. `gradio_client` takes a token as `oauth_token`, and "
            "`gst-bench submit` as --sign-in"
        )
    try:
        return HfApi().whoami(token.token, cache=True)["name"]
    except Exception as error:  # The Hub's client lets its HTTP library's own errors through.
        raise InputError(
            f"Hugging Face did not confirm who you are ({cause_of(error)}). Sign in again"
        ) from None


def submit_tab(site: Site) -> None:
    with gr.Row(elem_id="gst-submit"):
        with gr.Column(scale=2, min_width=300):
            gr.HTML(render("submit", site=site, most_mib=MAX_UPLOAD_BYTES // 2**20), apply_default_css=False)
            with gr.Column(visible=not site.why_closed):
                file = gr.File(label="Predictions", height=150)
                name = gr.Textbox("", label="Model name", max_length=LONGEST_NAME, max_lines=1)
                with gr.Row():
                    family = gr.Dropdown(list(FAMILIES), value="other", label="Family", min_width=120)
                    size = gr.Number(
                        lambda: None, label="Size (billions)", placeholder="optional", min_width=120
                    )
                if site.on_space:
                    gr.LoginButton()
                confirm = gr.Button("Confirm and submit", variant="primary", interactive=False)
        with gr.Column(scale=3, min_width=300, visible=not site.why_closed):
            outcome = gr.HTML(render("outcome", preview=None), apply_default_css=False)

    desk, details = Desk(site), [file, name, family, size]
    queue: dict[str, Any] = {"concurrency_limit": _AT_ONCE, "concurrency_id": "scoring"}
    file.change(desk.show_preview, file, [outcome, confirm], api_visibility="private", **queue)
    confirm.click(desk.show_receipt, details, outcome, api_visibility="private", **queue)
    caller, result = gr.Button(visible=False), gr.JSON(visible=False)
    caller.click(desk.preview, file, result, api_name="preview", **queue)
    caller.click(desk.submit, details, result, api_name="submit", **queue)
