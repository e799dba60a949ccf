import assert from "node:assert/strict";
import { test } from "node:test";
import type { Comment, Hunk } from "../src/protocol.generated";
import { findQuote, workTreeLine } from "../src/review/lines";

// One line became three. In the work tree, others have added ten lines above it.
const hunks = [{ before: { start: 2, end: 3 }, after: { start: 2, end: 5 }, line: 13 }] as Hunk[];

test("a line of either side is placed in the work tree by the nearest hunk", () => {
  const placed = (side: "before" | "after", ...lines: number[]) =>
    lines.map((line) => workTreeLine(hunks, side, line));
  assert.deepEqual(placed("after", 1, 2, 4, 5), [12, 13, 15, 16]);
  assert.deepEqual(placed("before", 1, 2, 3), [12, 13, 16]);
});

test("a comment goes back to the right one of two equal lines, with CRLF too", () => {
  const text = "a\r\nb\r\npass\r\nc\r\npass\r\n";
  const on = (line: number, quote: string) => findQuote(text, hunks, "after", { line, quote } as Comment);
  assert.deepEqual(
    [on(13, "pass\n"), on(15, "pass\n"), on(14, "c\npass\n"), on(13, "gone\n")],
    [2, 4, 3, undefined],
  );
});
