// Whose changes are under review, and which of them.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Board } from "../board/board";
import type { Diff, DiffParams, FileDiff } from "../protocol.generated";
import { dotted } from "../shared/wording";
import type { Side } from "./lines";

export const REVIEW_SCHEME = "weft-review";

export type Scope = Pick<DiffParams, "turn" | "since">;

export interface Subject {
  board: Board;
  /** A card, or one of the pile's other authors. */
  whose: Pick<DiffParams, "card" | "author">;
  scope: Scope;
}

/** All that a diff's document needs to load itself again after a reload. */
export interface ReviewAddress extends Omit<Subject, "board"> {
  folder: string;
  side: Side;
}

export function readChanges({ board, whose, scope }: Subject, more: DiffParams = {}): Promise<Diff> {
  return board.request("weft/diff", { ...whose, ...scope, ...more });
}

export function locationOf(file: FileDiff): string {
  return path.join(file.folder, file.path);
}

export function reviewUri({ board, whose, scope }: Subject, location: string, side: Side): vscode.Uri {
  const address: ReviewAddress = { folder: board.key, whose, scope, side };
  return vscode.Uri.from({ scheme: REVIEW_SCHEME, path: location, query: JSON.stringify(address) });
}

export function scopeName({ turn, since }: Scope): string | undefined {
  return since !== undefined ? "since you last looked" : turn ? `turn ${turn}` : undefined;
}

export function authorName(author: string | undefined): string {
  return author === "person" ? "You" : author === "unknown" ? "Unknown" : (author ?? "");
}

export function subjectName({ whose, scope }: Subject): string {
  return dotted(whose.card ? `#${whose.card}` : authorName(whose.author), scopeName(scope));
}
