import assert from "node:assert/strict";
import { test } from "node:test";
import type { Node } from "../src/board/nodes";
import { reconcile } from "../src/board/reconcile";

const node = (id: string, label: string, ...children: Node[]) => ({ item: { id, label }, children }) as Node;
const board = (...cards: Node[]) => [node("backlog", "Backlog"), node("running", "Running", ...cards)];

test("only the rows that changed are redrawn, and each keeps its identity", () => {
  const shown: Node[] = [];
  assert.equal(reconcile(shown, board(node("1", "a"), node("2", "b"))), undefined);
  const running = shown[1];
  const second = running?.children?.[1];

  assert.deepEqual(reconcile(shown, board(node("1", "a"), node("2", "b"))), []);

  const renamed = reconcile(shown, board(node("1", "a"), node("2", "c")));
  assert.equal(renamed?.length, 1);
  assert.equal(renamed[0], second);
  assert.equal(second?.item.label, "c");

  const reordered = reconcile(shown, board(node("2", "c"), node("1", "a")));
  assert.equal(reordered?.[0], running);
  assert.equal(running?.children?.[0], second);
});
