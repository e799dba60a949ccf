// The tree's rows for uncommitted work: a card's files and hunks, and the pile.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Board, CardRef } from "../board/board";
import type { Node } from "../board/nodes";
import type { Diff, FileDiff, Hunk, Pile, Tally } from "../protocol.generated";
import { dotted, holderName, plusMinus, tally } from "../shared/wording";
import type { Changes } from "./changes";
import { authorName, locationOf, type Subject, scopeName, unlandedOf } from "./subject";

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
const FILES_SHOWN_OPEN = 5;
const UNLANDED = "Unlanded work";

/** What a row, a lens or a button points at. */
export interface Spot {
  subject: Subject;
  location?: string;
  hunk?: Hunk;
}

export function changeNodes(changes: Changes, ref: CardRef, parent: string): Node[] {
  const { board, card } = ref;
  const group = (title: string, total: Tally, subject: Subject, read: () => Diff | undefined): Node => {
    const folding = card.column === "review" && total.files <= FILES_SHOWN_OPEN ? Expanded : Collapsed;
    const item = new vscode.TreeItem(title, folding);
    const isUnlanded = title === UNLANDED;
    item.id = `${parent} ${title}`;
    item.description = (!isUnlanded && scopeName(subject.scope)) || tally(total);
    item.iconPath = new vscode.ThemeIcon(isUnlanded ? "diff" : "diff-multiple");
    item.accessibilityInformation = { label: `${title} of card ${card.id}: ${item.description}` };
    item.contextValue = isUnlanded ? ",unlanded,worktree-row," : ",changes,";
    const files = (changes.unfolded.has(item.id) && read()?.files) || [];
    const children = files.map((file) => fileNode(subject, file, `${item.id} ${locationOf(file)}`));
    return { item, board, card, column: card.column, spot: { subject }, children, isLazy: true };
  };
  const unlanded = card.worktree?.unlanded;
  return [
    card.changes && group("Changes", card.changes, changes.subjectOf(ref), () => changes.diffOf(ref)),
    // Until something is committed in the worktree, the two are the same.
    unlanded &&
      (!card.changes || tally(card.changes) !== tally(unlanded)) &&
      group(UNLANDED, unlanded, unlandedOf(ref), () => changes.unlandedOf(ref)),
  ].flatMap((node) => node || []);
}

export function pileNodes(changes: Changes, board: Board): Node[] {
  const pile = changes.pileOf(board);
  if (!pile?.shares.length) return [];
  const item = new vscode.TreeItem("Uncommitted", Collapsed);
  item.id = `${board.key} pile`;
  item.description = tally(pile.total);
  item.accessibilityInformation = { label: `Uncommitted: ${item.description}` };
  item.contextValue = pile.order.length ? ",pile," : "";
  return [{ item, board, children: pile.shares.map((share) => shareNode(board, share)) }];
}

export function hunkName(hunk: Hunk): string {
  return hunk.symbols.join(", ") || `Line ${hunk.line}`;
}

function fileNode(subject: Subject, file: FileDiff, id: string): Node {
  const location = locationOf(file);
  const kept = file.hunks.filter((hunk) => hunk.kept).length;
  const item = new vscode.TreeItem(path.basename(file.path), file.hunks.length ? Collapsed : None);
  item.id = id;
  item.resourceUri = vscode.Uri.from({ scheme: "weft-file", path: location });
  item.iconPath = vscode.ThemeIcon.File;
  item.description = dotted(
    plusMinus(file),
    file.status !== "changed" && file.status,
    kept > 0 && `${kept}/${file.hunks.length} kept`,
    file.ignored && "ignored",
    file.path.includes("/") && path.dirname(file.path),
  );
  item.tooltip = file.path;
  item.accessibilityInformation = { label: dotted(file.path, item.description) };
  const children = file.hunks.map((hunk) => {
    const row = new vscode.TreeItem(hunkName(hunk));
    row.id = `${id} ${hunk.id}`;
    row.description = dotted(plusMinus(hunk), hunk.inferred && "inferred", hunk.kept && "kept");
    row.iconPath = new vscode.ThemeIcon(hunk.kept ? "pass-filled" : "circle-large-outline");
    row.tooltip = new vscode.MarkdownString().appendCodeblock(hunk.diff.slice(0, 2000), "diff");
    row.accessibilityInformation = { label: dotted(hunkName(hunk), row.description) };
    row.contextValue = `,hunk,${hunk.actions.map((action) => `hunk-${action.id}`).join(",")},`;
    return opening(row, { subject, location, hunk });
  });
  return { ...opening(item, { subject, location }), children };
}

function shareNode(board: Board, { author, holder, changes }: Pile["shares"][number]): Node {
  const isCard = holder?.kind === "card";
  const name = holder && holder.kind !== "person" ? holderName(holder) : authorName(author);
  const item = new vscode.TreeItem(name);
  item.id = `${board.key} share ${author}`;
  item.description = tally(changes);
  item.iconPath = new vscode.ThemeIcon(isCard ? "hubot" : holder ? "account" : "question");
  item.accessibilityInformation = { label: `Changes by ${name}: ${item.description}` };
  return opening(item, {
    subject: { board, whose: isCard ? { card: Number(holder.id) } : { author }, scope: {} },
  });
}

export function opening(item: vscode.TreeItem, spot: Spot): Node {
  const node = { item, board: spot.subject.board, spot };
  item.command = { title: "Review", command: "weft.review.open", arguments: [{ spot }] };
  return node;
}
