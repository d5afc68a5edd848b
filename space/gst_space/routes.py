"""The Space's own addresses: each tab's HTML, the media, and two CSV files."""

import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from gst_space.browse import browse
from gst_space.leaderboard import filtered, leaderboard
from gst_space.site import Site
from gst_space.trial import trial
from gstkit.board.sheets import standings_csv, template_csv
from gstkit.errors import InputError

_MEDIA = re.compile(r"media/[0-9a-f]{2}/[0-9a-f]+\.\w+")
_WORLD_MAP = re.compile(r"worlds/[^/]+/[\w-]+\.png")
_INERT = {"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "sandbox"}
_KEEP = {"Cache-Control": "private, max-age=31536000, immutable"}  # Media are named for their content.


def routes(site: Site) -> list[Route]:
    def tab(view: Callable[[Request], str]) -> Callable[[Request], Response]:
        def respond(request: Request) -> Response:
            try:
                return HTMLResponse(view(request))
            except (
                InputError
            ) as error:  # The folder or the store is damaged, which is for the operator to read.
                print(f"gst-bench: {error}", file=sys.stderr)
                return PlainTextResponse("The server cannot read its data. Its log says why.", 500)

        return respond

    return [
        Route("/gst/file/{path:path}", lambda r: _file(site, **r.path_params)),
        Route("/gst/sheet/{config}/{name}.csv", lambda r: _sheet(site, r.query_params, **r.path_params)),
        Route("/gst/leaderboard", tab(lambda r: leaderboard(site, r.query_params)), methods=["POST"]),
        Route("/gst/browse", tab(lambda r: browse(site, r.query_params)), methods=["POST"]),
        Route("/gst/trial", tab(lambda r: trial(site, r.query_params, _user(r))), methods=["POST"]),
    ]


def _file(site: Site, path: str) -> Response:
    if _MEDIA.fullmatch(path) or (_WORLD_MAP.fullmatch(path) and not site.board.hides_answers):
        with suppress(InputError, OSError):
            headers = _INERT | _KEEP if _MEDIA.fullmatch(path) else _INERT
            return FileResponse(site.dataset.locate(path), headers=headers)
    return PlainTextResponse("There is no such picture or video.", 404)


def _sheet(site: Site, form: QueryParams, config: str, name: str) -> Response:
    if config not in site.board.configs or name not in ("template", "leaderboard"):
        return PlainTextResponse("There is no such table.", 404)
    text = (
        template_csv(site.dataset, config)
        if name == "template"
        else standings_csv(filtered(site.board.standings(config), form))
    )
    saved_as = f'attachment; filename="{config}-{site.dataset.fingerprint}-{name}.csv"'
    return Response(text, headers={"Content-Disposition": saved_as}, media_type="text/csv")


def _user(request: Request) -> str:
    """Gradio's sign-in keeps the account in the session cookie, which it signs."""
    info = request.scope.get("session", {}).get("oauth_info")
    return info["userinfo"]["preferred_username"] if info and info["expires_at"] > time.time() else ""
