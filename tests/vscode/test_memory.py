"""Scratchpads, facts, rules, skills and held messages."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.posting import bearer, post
from tests.support.project import CART
from weft_ls.demo.model import Say

pytestmark = [pytest.mark.timeout(600), pytest.mark.slow]

NAME = "notes/50% done?"


def stored(project):
    return project.call("readPad", name=NAME)["text"].split()


def rewrite(project, old, new):
    pad = project.call("readPad", name=NAME)
    project.call("writePad", name=NAME, text=pad["text"].replace(old, new), revision=pad["revision"])


def add_to(code, line, typed):
    code.editor.get_by_text(line).click()
    code.keys.press("End")
    code.keys.insert_text(typed)
    expect(code.unsaved).to_be_visible()


def test_a_scratchpad_follows_merges_and_keeps_typed_text_through_a_conflict_and_a_reload(project, launch):
    project.call("writePad", name=NAME, text="one\n\ntwo\n\nthree\n")
    code = launch()
    code.wait_until_connected()
    code.run("Focus on Memory View")
    code.row("notes").click(position={"x": 70, "y": 10})
    expect(code.editor).to_contain_text("three")
    rewrite(project, "one", "first")
    expect(code.editor).to_contain_text("first")

    add_to(code, "three", "-mine")
    rewrite(project, "first", "their-first")
    code.keys.press("Control+s")
    expect(code.editor).to_contain_text("their-first")
    assert stored(project) == ["their-first", "two", "three-mine"]

    add_to(code, "two", "-mine")
    rewrite(project, "two", "their-second")
    code.keys.press("Control+s")
    expect(code.toasts).to_contain_text("is now at revision 5")
    code.photograph("conflict")
    code.reload()
    expect(code.editor).to_contain_text("two-mine")
    add_to(code, "two-mine", "-still")
    code.keys.press("Control+s")
    code.toasts.get_by_role("button", name="Compare", exact=True).click()
    sides = code.page.locator(".monaco-diff-editor")
    expect(sides).to_contain_text(re.compile("their-second.*two-mine-still"))
    code.photograph("compare")

    rewrite(project, "their-second", "their-last")
    code.toasts.get_by_role("button", name="Save Mine Over It").click()
    expect(code.toasts).to_contain_text("is now at revision 6")
    assert stored(project) == ["their-first", "their-last", "three-mine"]
    code.toasts.get_by_role("button", name="Save Mine Over It").click()
    expect(code.unsaved).to_have_count(0)
    assert stored(project) == ["their-first", "two-mine-still", "three-mine"]
    code.photograph("saved")

    code.run("View: Close All Editors")
    code.run("Weft: Find a Scratchpad…")
    code.picker.locator("input").first.fill("still")
    code.pick("two-mine-still")
    code.press_inline("notes", "Archive")
    expect(code.row("Archived scratchpads")).to_be_visible()
    add_to(code, "their-first", "-late")
    code.keys.press("Control+s")
    expect(code.toasts).to_contain_text("is archived")
    expect(code.editor).to_contain_text("their-first-late")
    code.run("Weft: New Scratchpad…")
    code.enter("Ideas", "New scratchpad")
    expect(code.editor).to_contain_text(re.compile(r"#\sIdeas"))


def test_facts_and_skills_are_kept_from_their_views_and_a_rule_signs_its_message(project, launch):
    project.settings('[rules.care]\nwhen = "turn-end"\nprompt = "Look once more."')
    project.write(".weft/skills/tidy.md", "Tidy the imports.\n")
    project.write(".weft/personas/careful.md", "---\nname: Careful one\n---\nGo slowly.\n")
    project.model.script("Look once more.", Say("Looked."))
    project.model.script("Tidy the imports.", Say("Tidied."))
    card, _ = project.start("Add tax", Say("Added."))
    code = launch()
    code.wait_until_connected()
    code.open_file(CART, 2)
    code.run("Weft: Add a Fact…")
    code.pick(CART)
    code.enter("Prices are in cents", "New fact")
    code.run("Focus on Memory View")
    expect(code.row("Prices are")).to_contain_text(CART)
    code.open_file(CART, 1)
    code.run("Show or Focus Hover")
    expect(code.page.locator(".monaco-hover", has_text="Prices are in cents")).to_be_visible()
    code.photograph("fact")
    code.press_inline("Prices are", "Pin")
    expect(code.row("Prices are")).to_contain_text("pinned")
    code.press_inline("Prices are", "Forget")
    code.row("Forgotten facts").click()
    code.press_inline("Prices are", "Restore")
    expect(code.row("Forgotten facts")).to_be_hidden()
    code.press_inline("Prices are", "Replace…")
    code.enter("Prices are decimals", "Replace the fact")
    expect(code.row("Prices are decimals")).to_contain_text("pinned")

    code.run("Focus on Rules, Skills and Personas View")
    expect(code.row("care ")).to_be_visible()
    for view in ("Board", "Memory"):
        code.sidebar.get_by_role("heading", name=view).click()
    code.press_inline("tidy", "Run in a Card…")
    code.pick("#1 Add tax")
    expect(code.thread.get_by_text("Tidied.")).to_be_visible()
    expect(code.thread.locator(".sender").first).to_have_text("Rule care")
    code.press_inline("tidy", "Switch Off for This Project")
    expect(code.row("tidy")).to_contain_text("off")
    code.run("Weft: Switch Skills for a Card…")
    code.tick("tidy")
    code.run("Weft: Change Persona…")
    code.pick("Careful one")
    expect(code.thread.locator("header")).to_contain_text("as careful")
    code.photograph("rules")
    switches = [project.call("skills", **whose)["skills"] for whose in ({}, {"card": card})]
    assert [s["enabled"] for skills in switches for s in skills if s["name"] == "tidy"] == [False, True]

    project.call("updateCard", card=card, mode="yolo")
    made = json.loads(project.weft("webhook", "add", "ci", "Mend the build", "--card", "1", "--json").stdout)
    project.model.script("Mend the build", Say("Mended."))
    post(made["webhook"]["url"], {}, bearer(made["token"], "first"))
    expect(code.thread.locator(".held")).to_contain_text("1 message from outside")
    code.photograph("held")
    code.sidebar.get_by_role("heading", name="Board").click()
    code.press_inline("Card 1: 1 message", "Dismiss Held Messages")
    expect(code.thread.locator(".held")).to_be_hidden()
    code.run("View: Close All Editors")
    post(made["webhook"]["url"], {}, bearer(made["token"], "second"))
    expect(code.toasts).to_contain_text("#1 Add tax needs you: 1 message from outside waits")
    code.toasts.get_by_role("button", name="Open").click()
    code.thread.get_by_role("button", name="Send held messages").click()
    expect(code.dialog).to_contain_text(re.compile("sent by.*Mend the build", re.DOTALL))
    code.photograph("send-held")
    code.dialog.get_by_role("button", name="Cancel").click()

    post(made["webhook"]["url"], {"log": "A long line. " * 200 + "The end."}, bearer(made["token"], "third"))
    expect(code.thread.locator(".held")).to_contain_text("2 messages from outside")
    code.thread.get_by_role("button", name="Send held messages").click()
    expect(code.page.locator(".tab.active", has_text="Held for #1")).to_be_visible()
    expect(code.picker).to_contain_text("Send this to the agent")
    lines = code.editor.locator(".view-line")
    expect(lines.filter(has_text="end.").locator("span").last).to_be_in_viewport(ratio=1)
    question = code.picker.bounding_box()
    assert lines.first.bounding_box()["y"] >= question["y"] + question["height"]
    code.photograph("send-long")
    assert project.call("card", card=card)["held"] == 2
    code.pick("Send")
    project.wait_for_item(card, lambda item: item.get("text") == "Mended.")
