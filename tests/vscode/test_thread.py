"""A thread's tab, from a selection to the end of the turn."""

import json
import re
import sqlite3
import threading

import pytest
from playwright.sync_api import expect

from tests.support.project import PATIENCE
from weft_ls.demo import messages_api
from weft_ls.demo.model import Pause, Say, Use, UseAll, bash, read, write

pytestmark = pytest.mark.timeout(600)

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
OPENING = "First I will read the **cart** and its callers. Then I will change how it adds things up."
ROUNDING = {
    "question": "How should it round?",
    "header": "Rounding",
    "multiSelect": False,
    "options": [
        {"label": "Half up", "description": "As tills do"},
        {"label": "Half even", "description": "As banks do"},
    ],
}
WHERE = {
    "question": "Where else?",
    "header": "Places",
    "multiSelect": True,
    "options": [{"label": name, "description": ""} for name in ("Receipts", "Invoices", "Reports")],
}
SUMMARY = """\
The change is at `shop/cart.py:17`.

```python
def total(self):
    return round(sum(self.items), 2)
```

| Case | Total |
|---|--:|
| empty | 0 |
"""
HOSTILE = """\
<script>document.title = "run"</script><img src="x" onerror="document.title = 'run'">

<iframe src="{url}/frame"></iframe><style>body {{ display: none }}</style>

![tracker]({url}/pixel.png) [quit](command:workbench.action.closeAllEditors) [js](javascript:alert(1))
[app](vscode://settings) <a href="command:workbench.action.closeAllEditors">raw</a> [web]({url}/page)

```html
<b onmouseover="alert(1)">bold</b>
```
"""
PASTE = """(box, data) => {
    const clipboardData = new DataTransfer();
    const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
    clipboardData.items.add(new File([bytes], "dot.png", { type: "image/png" }));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


@pytest.fixture
def rest_of_opening(monkeypatch):
    """The model stops half way through OPENING until this is set."""
    released, events = threading.Event(), messages_api.stream_events

    def halting(message):
        for number, event in enumerate(events(message)):
            if number == 4 and message["content"][0].get("text") == OPENING:
                released.wait(PATIENCE * 5)
            yield event

    monkeypatch.setattr(messages_api, "stream_events", halting)
    yield released
    released.set()


@pytest.mark.usefixtures("running_host")
def test_a_thread_from_a_selection_streams_asks_and_outlives_a_reload(project, launch, rest_of_opening):
    looking = UseAll(Use("Read", {"file_path": str(project.path())}, OPENING), bash("ls shop"))
    pause = Pause()
    script = project.model.script(
        "Round the total",
        looking,
        bash("python -c 'print(6 * 7)'"),
        Use("AskUserQuestion", {"questions": [ROUNDING]}),
        Use("AskUserQuestion", {"questions": [WHERE, ROUNDING]}),
        project.mark("Cart.total", "rounded"),
        pause,
        Say(SUMMARY),
    )
    code = launch()
    code.wait_until_connected()
    code.show_board()
    expect(code.sidebar).to_contain_text("Each card is a thread")
    assert "weft-ls, from PATH" in code.server.log()

    code.open_file("shop/cart.py", 14)
    code.keys.press("Shift+End")
    code.code_action("Start a thread on this selection")
    code.enter("Round the total", "Cart.total")
    thread = code.thread
    speech = thread.get_by_role("article", name="Agent").first
    expect(speech).to_contain_text("First I will read the cart")
    expect(speech).not_to_contain_text("adds things up")
    assert "subtotal = sum(self.items)" in script.heard

    thread.get_by_label("Reply").fill("half a thought")
    expect(thread.locator(".send")).to_have_text("Steer")
    with code.page.expect_navigation():
        code.run("Developer: Reload Window")
    expect(speech).to_contain_text("First I will read the cart")
    expect(thread.get_by_label("Reply")).to_have_value("half a thought")
    rest_of_opening.set()
    expect(speech).to_have_text(OPENING.replace("*", ""))

    expect(thread.locator(".prompt.permission pre")).to_have_text("python -c 'print(6 * 7)'")
    code.set_theme("Light Modern", "vscode-light")
    code.photograph("permission")
    thread.get_by_label("Reply").fill("")
    code.keys.press("ArrowUp")
    code.keys.press("1")
    expect(thread.locator(".prompt.question")).to_contain_text("As banks do")
    assert "42" in script.heard
    expect(thread.get_by_label("Reply")).to_have_value("")
    code.photograph("question")
    thread.get_by_role("button", name="Half even").click()
    thread.get_by_role("button", name="Receipts").click()
    code.keys.press("3")
    thread.get_by_label("Your own answer to: How").fill("towards zero")
    code.photograph("questions")
    code.keys.press("Enter")
    expect(thread.locator(".diff .added")).to_contain_text("# rounded")
    assert all(answer in script.heard for answer in ("Half even", "Receipts, Reports", "towards zero"))

    thread.get_by_label("Reply").fill("++ then tidy up")
    expect(thread.locator(".send")).to_have_text("Queue")
    code.keys.press("Enter")
    expect(thread.locator(".lined-up")).to_contain_text("Queued: then tidy up")
    pause.release()
    expect(thread.locator(".agent .hljs-keyword").first).to_have_text("def")
    thread.locator(".agent").get_by_role("button", name="Copy").click()
    expect(thread.get_by_role("button", name="Copied")).to_be_attached()
    assert code.page.evaluate("navigator.clipboard.readText()").startswith("def total(self):\n")
    thread.get_by_role("button", name="shop/cart.py:17").click()
    code.expect_cursor(17)
    thread.locator(".run > summary").first.click()
    expect(thread.locator(".run .call").first).to_contain_text("Read shop/cart.py")
    code.photograph("finished")

    expect(thread.locator("header")).to_contain_text("finished")
    requested = []
    code.page.on("request", lambda request: requested.append(request.url))
    script.add(Say(HOSTILE.format(url=project.model.url)))
    thread.get_by_label("Reply").fill("show me")
    code.keys.press("Enter")
    hostile = thread.get_by_role("article", name="Agent").last
    expect(hostile).to_contain_text('<b onmouseover="alert(1)">bold</b>')
    expect(hostile).to_contain_text('<script>document.title = "run"</script>')
    expect(hostile.locator("script, img, iframe, style, b, button.link")).to_have_count(0)
    targets = hostile.locator("a").evaluate_all("links => links.map(link => link.href)")
    assert f"{project.model.url}/page" in targets
    assert all(target.startswith(project.model.url) for target in targets)
    assert not [url for url in requested if url.startswith(project.model.url)]
    code.photograph("hostile")

    project.kill_host()
    project.call("reply", card=1, text="after the restart")
    expect(thread.get_by_role("article", name="You").last).to_have_text("after the restart")


@pytest.mark.slow
def test_the_reply_box_a_plan_a_subagent_and_a_long_thread(project, launch):
    def write_the_plan(request):
        path = re.search(r"/\S+/plans/\S+\.md", messages_api.everything_heard(request))[0]
        return write(path, "# Steps\n\n1. Add **tax**\n2. Test it\n")

    helper = Use(
        "Agent", {"description": "Survey", "prompt": "look about", "subagent_type": "general-purpose"}
    )
    project.model.script("look about", read(project.path()), Say("It has one class."))
    propose = Use("ExitPlanMode", {})
    script = project.model.script("Plan the tax", write_the_plan, propose, propose, helper)
    code = launch()
    code.wait_until_connected()
    code.show_board()
    code.sidebar.get_by_role("button", name="New Thread", exact=True).click()
    thread = code.thread
    box = thread.get_by_label("Instruction")
    box.press_sequentially("Plan the tax in @crt")
    expect(thread.get_by_role("option", name="cart.py")).to_be_visible()
    code.keys.press("Tab")
    expect(box).to_have_value("Plan the tax in @shop/cart.py ")
    box.evaluate(PASTE, PIXEL)
    expect(thread.locator(".chip img")).to_be_visible()
    thread.get_by_label("Mode", exact=True).select_option("plan")
    code.photograph("compose")
    box.press("Enter")

    expect(thread.locator(".prompt.plan strong")).to_have_text("tax")
    expect(thread.locator(".user img")).to_be_visible()
    assert project.items(1, "user")[0]["images"] == [{"mediaType": "image/png", "data": PIXEL}]
    code.photograph("plan")
    thread.get_by_label("Reason for").fill("Mind the rounding")
    code.keys.press("Enter")
    expect(thread.locator(".answered")).to_contain_text("Mind the rounding")
    thread.get_by_role("button", name="Approve", exact=True).click()
    project.wait_for_column(1, "review")
    assert "Mind the rounding" in script.heard
    thread.locator(".call > summary", has_text="Agent Survey").click()
    expect(thread.locator(".call .agent")).to_have_text("It has one class.")

    box = thread.get_by_label("Reply")
    box.press_sequentially("/compac")
    thread.get_by_role("option", name="/compact").first.click()
    expect(box).to_have_value("/compact ")
    box.fill("!echo $((6 * 7))")
    expect(thread.locator(".send")).to_have_text("Run command")
    box.press("Enter")
    expect(thread.locator(".row").last.locator("pre")).to_have_text("42")
    thread.get_by_label("Effort").select_option("high")
    project.wait_for(1, lambda card: card.get("effort") == "high")

    code.open_file("shop/cart.py", 18)
    code.run("Weft: Add Selection to a Card")
    code.pick("#1 ")
    expect(thread.locator(".chip")).to_contain_text("cart.py:17-18")
    code.photograph("subagent")

    long = project.call("createCard", prompt="A long one", backlog=True)["id"]
    add_messages(project, long, 10_000)
    thread = code.open_thread(long)
    rows = thread.locator(".rows > .row")
    expect(rows.last).to_have_text("Message 9999")
    expect(rows.last).to_be_in_viewport()
    assert rows.count() == 50
    for _ in range(8):
        first = rows.first.text_content().strip()
        thread.locator(".scroller").evaluate("view => { view.scrollTop = 0 }")
        expect(rows.first).not_to_have_text(first)
        expect(thread.get_by_text(first, exact=True)).to_be_in_viewport()
    assert rows.count() <= 200
    thread.get_by_role("button", name="Latest").click()
    expect(thread.get_by_text("Message 9999")).to_be_in_viewport()


def add_messages(project, card, count):
    """Straight into the store, since an agent would take minutes to say so much."""
    store = sqlite3.connect(project.call("hostStatus")["store"], timeout=PATIENCE)
    with store:
        for number in range(count):
            item = {
                "id": 10**6 + number,
                "card": card,
                "turn": 1,
                "kind": "text",
                "at": "2030-01-01T00:00:00Z",
            }
            stored = json.dumps(item | {"text": f"Message {number}"})
            store.execute("INSERT INTO items VALUES (?, ?, 0, '', ?)", (item["id"], card, stored))
    store.close()
