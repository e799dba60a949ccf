// Whose changes are under review, and which of them.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Board, CardRef } from "../board/board";
import type { Diff, DiffParams, FileDiff } from "../protocol.generated";
import { dotted } from "../shared/wording";
import type { Side } from "./lines";

export const REVIEW_SCHEME = "weft-review";

export type Scope = Pick<DiffParams, "turn" | "since" | "unlanded">;

export interface Subject {
  board: Board;
  /** A card, or one of the pile's other authors. */
  whose: Pick<DiffParams, "card" | "author">;
  scope: Scope;
}

/** All that a diff's document needs to load itself again after a reload. */
export interface ReviewAddress extends Omit<Subject, "board"> {
  folder: string;
  location: string;
  side: Side;
}

export function unlandedOf({ board, card }: CardRef): Subject {
  return { board, whose: { card: card.id }, scope: { unlanded: true } };
}

export function readChanges({ board, whose, scope }: Subject, more: DiffParams = {}): Promise<Diff> {
  return board.request("weft/diff", { ...whose, ...scope, ...more });
}

export function locationOf(file: FileDiff): string {
  return path.join(file.folder, file.path);
}

export function reviewUri({ board, whose, scope }: Subject, location: string, side: Side): vscode.Uri {
  const address: ReviewAddress = { folder: board.key, whose, scope, location, side };
  // VS Code labels an editor by this path, so a worktree's file goes by its place in the project.
  const worktree = board.cards.get(whose.card ?? 0)?.worktree?.folder;
  const shown =
    worktree && board.host ? path.join(board.host.folder, path.relative(worktree, location)) : location;
  return vscode.Uri.from({ scheme: REVIEW_SCHEME, path: shown, query: JSON.stringify(address) });
}

export function scopeName({ turn, since, unlanded }: Scope): string | undefined {
  if (unlanded) return "not landed";
  return since !== undefined ? "since you last looked" : turn ? `turn ${turn}` : undefined;
}

export function authorName(author: string | undefined): string {
  return author === "person" ? "You" : author === "unknown" ? "Unknown" : (author ?? "");
}

export function subjectName({ whose, scope }: Subject): string {
  return dotted(whose.card ? `#${whose.card}` : authorName(whose.author), scopeName(scope));
}
