"""The Try it yourself tab: answering questions, and reviewing them."""

import random
import re
from collections import Counter
from collections.abc import Collection
from typing import Any

from starlette.datastructures import QueryParams

from gst_space.exhibit import Exhibit, exhibit
from gst_space.markup import render
from gst_space.shelf import Shelf
from gst_space.site import Site, one_of
from gstkit.board import visitors
from gstkit.board.entries import checked_name, now
from gstkit.board.notes import Attempt, Verdict
from gstkit.board.verified import checks_for
from gstkit.errors import InputError

_RIVALS = 5
_LONGEST_ANSWER = 60


def trial(site: Site, form: QueryParams, user: str) -> str:
    """`user` is the signed-in account, if there is one."""
    if site.why_closed:
        return render("closed", reason=site.why_closed)
    config = one_of(form.get("config"), site.board.configs, site.board.configs[0])
    shelf = site.shelf(config)
    task = one_of(form.get("task"), [task.name for task in shelf.tasks])
    row = shelf.row_of.get(form.get("q", ""))
    reviewing = form.get("mode") == "review"
    if reviewing and form.get("go") == "back":
        judged = site.board.store.notes(Verdict, reviewer=_reviewer(site, form, user), config=config)
        row = shelf.row_of[judged[-1].uid] if judged else row
    left = row
    spoilt = "revealed" in form and not reviewing  # Review mode has just shown this question's answer.
    if spoilt or form.get("go") == "next" or (row is not None and task not in ("", shelf.question(row).task)):
        row = None
    shown = None if row is None else exhibit(site.dataset, shelf.question(row))
    done, view = _review(site, form, config, shown, user) if reviewing else _answer(site, form, config, shown)
    if shown is None or (reviewing and shown.question.uid in done and form.get("go") != "back"):
        skipped = [] if left is None else [shelf.uids[left]]
        row = _unseen(shelf, task, {*done, *skipped})
        row = _unseen(shelf, task, done) if row is None else row
        shown = None if row is None else exhibit(site.dataset, shelf.question(row))
    if shown and reviewing:
        view["checks"] = checks_for(shown.task)
        view["graded"] = (
            None if site.board.hides_answers else site.board.grade(config, shown.question.uid, None)
        )
    return render(
        "trial",
        site=site,
        config=config,
        tasks=shelf.tasks,
        task=task,
        reviewing=reviewing,
        shown=shown,
        kept_name=form.get("reviewer", ""),
        **view,
    )


def _answer(
    site: Site, form: QueryParams, config: str, shown: Exhibit | None
) -> tuple[Collection[str], dict[str, Any]]:
    board, visitor, problem = site.board, form.get("visitor", ""), None
    if shown and form.get("go") == "answer":
        try:
            if not re.fullmatch(r"[0-9a-f]{32}", visitor):
                raise InputError("this page has lost its visitor's id. Load it again")
            reply = " ".join(form.getlist("answer")).strip()
            if not 0 < len(reply) <= _LONGEST_ANSWER:
                raise InputError("give an answer first")
            visitors.attempt(
                board, config, shown.question.uid, visitor + visitors.SHOWN * ("seen" in form), reply
            )
        except InputError as error:
            problem = str(error)
    own_ids = visitor + visitors.SHOWN, visitor
    attempts = {a.uid: a for name in own_ids for a in board.store.notes(Attempt, visitor=name, config=config)}
    own = attempts.get(shown.question.uid) if shown else None
    view: dict[str, Any] = {
        "problem": problem,
        "answered": len(attempts),
        "own": own,
        "graded": None,
        "tally": None,
    }
    if attempts and not board.hides_answers:  # Even a running total would give each question's score away.
        rivals = [s.entry for s in board.standings(config) if s.rank][:_RIVALS]
        view["tally"] = visitors.tally(board, list(attempts.values()), rivals)
        view["graded"] = own and board.grade(config, own.uid, own.reply)
    return attempts, view


def _review(
    site: Site, form: QueryParams, config: str, shown: Exhibit | None, user: str
) -> tuple[Collection[str], dict[str, Any]]:
    reviewer, problem = _reviewer(site, form, user), None
    if shown and form.get("go") == "judge":
        try:
            if site.on_space and not user:
                raise InputError(
                    "sign in with Hugging Face on the Submit tab, so that the verdict has your name"
                )
            said = {
                check: {"yes": True, "no": False}.get(form.get(check, "")) for check in checks_for(shown.task)
            }
            if None in said.values():
                raise InputError("answer each check with yes or no")
            reviewer = checked_name(reviewer, "the reviewer")
            target, view = said.get("target_identified"), said.get("view_located")
            site.board.note(Verdict(config, shown.question.uid, reviewer, target, view, now()))
        except InputError as error:
            problem = str(error)
    done = {verdict.uid for verdict in site.board.store.notes(Verdict, reviewer=reviewer, config=config)}
    return done, {"problem": problem, "reviewer": reviewer, "reviewed": len(done), "form": form}


def _reviewer(site: Site, form: QueryParams, user: str) -> str:
    return user if site.on_space else " ".join(form.get("reviewer", "").split())


def _unseen(shelf: Shelf, task: str, done: Collection[str]) -> int | None:
    """At random from the task that this person has met least, so that attempts spread over the tasks."""
    met = Counter(shelf.task_of[shelf.row_of[uid]] for uid in done)
    names = [task] if task else [task.name for task in shelf.tasks]
    for name in sorted(names, key=lambda name: (met[name], random.random())):
        if rows := [row for row in shelf.find(task=name) if shelf.uids[row] not in done]:
            return random.choice(rows)
    return None
