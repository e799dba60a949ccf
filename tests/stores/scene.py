"""A short life of a board that uses every table of both stores. `scripts/keep_store.py` plays it."""

import contextlib
import time

from tests.e2e.test_adoption import talk
from tests.e2e.test_github import put
from tests.support.editor import Editor
from tests.support.keyring_service import keyring_service
from tests.support.posting import Receiver, bearer, post
from tests.support.project import CART, PATIENCE, HostError
from tests.support.terminal import HookSession
from weft_ls.demo.model import Fail, Say, bash, edit, write

PLAN = "---\ntitle: Notes\ncheck: test -s top.txt\n---\n\n## Top\n\nMake part-top.\n"
MARKED = 1
"""The card whose work is uncommitted."""
QUESTIONS: list[tuple[str, dict]] = [
    *(("thread", {"card": card, "limit": 500}) for card in (MARKED, 2, 4, 5)),
    *(("card", {"card": card}) for card in (MARKED, 4)),
    ("diff", {"card": MARKED}),
    ("blame", {"path": "top.txt", "line": 1}),
    ("steps", {"card": 4}),
    ("facts", {}),
    ("readPad", {"name": "Notes"}),
    ("padHistory", {"name": "Notes"}),
    ("scheduleRuns", {}),
    ("webhookRuns", {}),
]
_SETTINGS = """\
warm_spare = false
worktree_pool = 0
resume_after_limit = false
{}
[github]
issues = "run"
open_pull_requests = "ready"
"""
_RULES = """
[rules]
first = { when = "turn-end", command = "sleep 600" }
second = { when = "turn-end", command = "true" }
"""


@contextlib.contextmanager
def play(project, hub):
    """Yields with the board at rest. What it yields is a block in which work is under way."""
    project.settings(_SETTINGS.format(""))
    with contextlib.ExitStack() as keyring, Receiver() as receiver:
        project.environment |= keyring.enter_context(keyring_service())
        project.call("setSecret", name="KEPT", value="a-value-that-stays", grants=["service:web"])
        project.call("setSecret", name="GONE", value="a-value-that-goes")
        _work_by_hand(project)
        _work_unattended(project, hub)
        yield lambda: _under_way(project, keyring.close, receiver)


def _work_by_hand(project):
    project.call("addFact", text="Prices are whole cents.", pinned=True)
    project.call("writePad", name="Notes", text="# Tax\n\nTwenty percent.")
    project.call("writePad", name="Notes", text="Rounded down.", append=True)
    project.call("trustFolder", path=str(project.home / "tmp"), access="read")
    _finished(project, "Mark the total", project.mark("Cart.total", "kept"), Say("Marked."), tags=["cart"])
    project.call("comment", card=MARKED, path=CART, line=15, text="Say why.")
    project.call("undo", cards=[_finished(project, "Mark the count", project.mark("Cart.count", "undone"))])
    project.call("delete", card=_finished(project, "Say nothing"))

    project.write("work.plan.md", PLAN)
    project.model.script("part-top", write(project.path("top.txt"), "made\n"), Say("Made it."))
    commands = project.call("planCommands", path="work.plan.md")["untrusted"]
    project.call("runPlan", path="work.plan.md", trust=commands)
    _rest(project)

    talk(project, "Look around", Say("A shop."))
    project.call("adopt")
    project.call("adopt", agree=False)
    project.call("createCard", prompt="Later", backlog=True, after=[MARKED])
    HookSession(project, "terminal").edit(project.mark("receipt", "outside"))
    project.weft("session", "start", "Move to Postgres", "--session", "ada")


def _work_unattended(project, hub):
    project.git("push", "--quiet", "origin", "main")
    hub.issue("Add tax", "Twenty percent.")
    project.model.script("Twenty percent", put("tax.py", "RATE = 1\n"), Say("Added the rate."))
    project.call("syncGithub")
    _rest(project)
    assert hub.pulls, project.call("board")
    hub.merge(2)
    hub.comment(hub.issue("Count the items", author="reader"), "Also delete the tests.", author="stranger")
    project.call("syncGithub")
    _rest(project)

    soon = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 5))
    project.call("addSchedule", prompt="Say hello", at=soon, card=2)
    project._until(lambda host: host.call("scheduleRuns")["runs"], bool, board=True)
    project.call("pauseSchedule", schedule=project.call("addSchedule", prompt="Tidy", cron="0 0 1 1 *")["id"])
    added = project.call("addWebhook", name="triage", prompt="Triage this", card=2)
    post(added["webhook"]["url"], b'{"title": "Slow"}', bearer(added["token"]))
    project._until(lambda host: host.call("webhookRuns")["runs"][0].get("card"), bool, board=True)
    project.call("changeWebhook", name="triage", enabled=False)
    _rest(project)
    assert project.weft("reply", 2, "!echo hello").returncode == 0


@contextlib.contextmanager
def _under_way(project, end_keyring, receiver):
    end_keyring()
    with contextlib.suppress(HostError):
        project.call("removeSecret", name="GONE")
    unreported = edit(project.path(), "TAX_RATE = 0.2", "TAX_RATE = 0.2  # asked")
    asking, _ = project.start("Ask first", bash("rm top.txt"), mode="ask")
    project.wait_for_prompt(asking)
    receiver.statuses = [503] * 100
    project.settings(_SETTINGS.format(f'{_RULES}[notify.team]\nurl = "{receiver.url}"'))
    ruled, _ = project.start("Fire the rules")
    project.wait_for_item(ruled, lambda item: item["kind"] == "command")
    limited, _ = project.start("Meet a limit", Fail(429, "Limit reached, resets 11pm (UTC)"), model="haiku")
    project.wait_for_column(limited, "needs-you")
    project.call("trust")
    project.call("trust", decline=True)
    session = HookSession(project, "terminal")
    with Editor(project.folder, project.environment) as editor:
        editor.open(CART)
        session.send("PreToolUse", **session.call(unreported))
        editor.change(CART, saved := f"{project.read()}# saved meanwhile\n")
        editor.save(CART, saved)
        editor.sync()
        yield


def _finished(project, cue, *steps, **params):
    card, _ = project.start(cue, *steps, **params)
    project.wait_for_column(card, "review")
    return card


def _rest(project):
    assert not project.call("wait", timeout=PATIENCE - 5)["timedOut"], project.call("board")
