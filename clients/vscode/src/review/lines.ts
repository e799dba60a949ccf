// A diff's two texts hold one author's changes alone, so their line numbers are not the work tree's.

import type { Comment, Hunk } from "../protocol.generated";

export type Side = "before" | "after";

/** The work tree's line, from 1, for a line of one side, from 0. It is measured from the nearest hunk. */
export function workTreeLine(hunks: Hunk[], side: Side, line: number): number {
  const hunk = nearestHunk(hunks, side, line);
  if (!hunk) return line + 1;
  const { start, end } = hunk[side];
  const length = hunk.after.end - hunk.after.start;
  const offset = line >= end ? length + line - end : Math.min(line - start, Math.max(length - 1, 0));
  return Math.max(1, hunk.line + offset);
}

export function nearestHunk(hunks: Hunk[], side: Side, line: number): Hunk | undefined {
  const distance = ({ [side]: { start, end } }: Hunk) =>
    Math.max(start - line, line - Math.max(start, end - 1), 0);
  return hunks.toSorted((one, other) => distance(one) - distance(other))[0];
}

/** Where a comment's quoted lines stand in one side's text, if they still do. */
export function findQuote(text: string, hunks: Hunk[], side: Side, comment: Comment): number | undefined {
  const lines = text.split(/\r?\n/);
  const quoted = comment.quote.replace(/\n$/, "").split("\n");
  const distance = (line: number) => Math.abs(workTreeLine(hunks, side, line) - comment.line);
  return [...lines.keys()]
    .filter((at) => quoted.every((wanted, offset) => lines[at + offset] === wanted))
    .sort((one, other) => distance(one) - distance(other))[0];
}
