import assert from "node:assert/strict";
import { test } from "node:test";
import type { Card, Item } from "../src/protocol.generated";
import { inert, standing } from "../src/shared/wording";
import { readDiff } from "../webview/diff";
import { findPlaces, placeOfLink } from "../webview/places";
import { sendLabel } from "../webview/sending";
import { Transcript } from "../webview/transcript";

const item = (id: number, more: Partial<Item> = {}): Item => ({
  id,
  card: 1,
  turn: 1,
  kind: "text",
  text: "",
  at: "",
  ...more,
});
const tool = (id: number, more: Partial<Item> = {}) =>
  item(id, { kind: "tool", call: { name: "Read", status: "done" }, ...more });
const card = (more: object) =>
  ({ column: "running", state: "working", pending: [], ...more }) as unknown as Card;
const ids = (transcript: Transcript) =>
  transcript.rows.map((row) => row.entries.map((entry) => entry.item.id));
const firstText = (transcript: Transcript) => transcript.rows[0]?.entries[0].item.text;

test("streamed text appears once, whether the page or the push comes first", () => {
  const page = { items: [item(1, { text: "Hello wor", streaming: true })] };
  const pushes = [
    { items: [item(1, { text: "Hello", streaming: true })], deltas: [] },
    { items: [], deltas: [{ card: 1, item: 1, text: " wor" }] },
    { items: [], deltas: [{ card: 1, item: 1, text: "ld" }] },
  ];
  for (let pageAt = 0; pageAt <= pushes.length; pageAt++) {
    const transcript = new Transcript();
    for (const push of pushes.slice(0, pageAt)) transcript.apply(push);
    transcript.addPage(page);
    for (const push of pushes.slice(pageAt)) transcript.apply(push);
    assert.equal(firstText(transcript), "Hello world");
  }
});

test("a delta from an earlier watch does not grow a paged item", () => {
  const transcript = new Transcript();
  transcript.addPage({ items: [item(1, { text: "Hello", streaming: true })] });
  transcript.apply({ items: [], deltas: [{ card: 1, item: 1, text: "lo" }] });
  assert.equal(firstText(transcript), "Hello");
});

test("a change to an old item waits for its page, and then wins", () => {
  const transcript = new Transcript();
  transcript.addPage({ items: [item(9)], next: "9" });
  transcript.apply({ items: [item(2, { text: "new" })], deltas: [] });
  assert.deepEqual(ids(transcript), [[9]]);
  transcript.addPage({ items: [item(2, { text: "old" }), item(5)] });
  assert.deepEqual(ids(transcript), [[2], [5], [9]]);
  assert.equal(firstText(transcript), "new");
});

test("calls fold into runs, edits stand alone, and a subagent's work goes under its call", () => {
  const transcript = new Transcript();
  const edit = tool(3, { call: { name: "Edit", status: "done", diff: "x" } });
  transcript.addPage({ items: [tool(1), tool(2), edit, tool(4), tool(5, { parent: 4 }), item(6)] });
  assert.deepEqual(ids(transcript), [[1, 2], [3], [4], [6]]);
  assert.equal(transcript.rows[2]?.entries[0].children[0]?.key, 5);
});

test("paths are told from other dotted words", () => {
  const text =
    "See shop/cart.py:14, `main.rs` and /tmp/a/b.txt#L3. Not Cart.total, 1/2.5, and/or, https://a.example/b.py.";
  assert.deepEqual(
    findPlaces(text).map(({ place }) => place),
    [
      { path: "shop/cart.py", line: 14 },
      { path: "main.rs", line: undefined },
      { path: "/tmp/a/b.txt", line: 3 },
    ],
  );
});

test("only a link to a file is a place", () => {
  assert.deepEqual(placeOfLink("file:///a/my%20file.py#L7"), { path: "/a/my file.py", line: 7 });
  for (const target of [
    "command:workbench.action.quit",
    "javascript:alert(1)",
    "//a.example/b",
    "#top",
    "",
  ]) {
    assert.equal(placeOfLink(target), undefined);
  }
});

test("a diff's lines know their files and numbers, with CRLF and lines that look like headers", () => {
  const lines = readDiff(
    "--- a/a.sql\n+++ b/a.sql\n@@ -4,2 +4,2 @@\n one\r\n--- two\r\n+++ three\r\n" +
      "--- a/b.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\nBinary file c.png added\n",
  );
  assert.deepEqual(lines, [
    { kind: "file", text: "a.sql", path: "a.sql" },
    { kind: "same", text: "one", path: "a.sql", line: 4 },
    { kind: "removed", text: "-- two", path: "a.sql", line: 5 },
    { kind: "added", text: "++ three", path: "a.sql", line: 5 },
    { kind: "file", text: "b.txt", path: "b.txt" },
    { kind: "removed", text: "gone", path: "b.txt", line: 1 },
    { kind: "gap", text: "Binary file c.png added" },
  ]);
});

test("the button says what Enter will do", () => {
  const texts = ["go", "++ go", "!! go", "!ls", "![a](b.png)"];
  const labels = (shown?: Card) => texts.map((text) => sendLabel(text, shown));
  assert.deepEqual(labels(card({})), ["Steer", "Queue", "Interrupt", "Run command", "Steer"]);
  assert.deepEqual(labels(card({ state: "finished" })), ["Send", "Send", "Send", "Run command", "Send"]);
  assert.deepEqual(labels(card({ state: "new", column: "backlog" })), [
    "Start",
    "Queue",
    "Start",
    "Run command",
    "Start",
  ]);
});

test("states and prompts from a newer host still have words", () => {
  assert.equal(standing(card({ state: "landing" })).text, "landing");
  assert.equal(standing(card({ column: "needs-you", pending: [{ kind: "vote" }] })).text, "needs you");
});

test("text for a notification holds no link and no icon", () => {
  assert.doesNotMatch(inert("[a](command:b) $(bug)"), /\]\(|\$\(/);
});
