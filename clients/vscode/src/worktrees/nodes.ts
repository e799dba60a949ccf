// The tree's rows for worktrees: one under each card that has one, and all of them in their landing order.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Board, CardRef } from "../board/board";
import type { Node } from "../board/nodes";
import type { Card, Conflict } from "../protocol.generated";
import type { Changes } from "../review/changes";
import { opening } from "../review/nodes";
import { unlandedOf } from "../review/subject";
import { cardName, dotted, oneLine, tally } from "../shared/wording";
import { branchLine, prospect } from "../shared/worktrees";

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
const COLOURS = { good: "testing.iconPassed", bad: "list.warningForeground", quiet: "descriptionForeground" };

export function worktreeNodes(ref: CardRef, parent: string): Node[] {
  const { worktree, column } = ref.card;
  if (!worktree || (worktree.state === "removed" && !worktree.saved)) return [];
  const node = worktreeNode(ref, `${parent} worktree`, prospect(worktree).text);
  node.item.description = worktree.branch;
  node.item.accessibilityInformation = {
    label: `Worktree of card ${ref.card.id}: ${prospect(worktree).sentence}`,
  };
  return [{ ...node, column }];
}

export function landingNodes(changes: Changes, board: Board): Node[] {
  const cards = [...board.cards.values()].filter(({ worktree }) => worktree?.folder);
  if (!cards.length) return [];
  const item = new vscode.TreeItem("Worktrees", Collapsed);
  const failing = cards.filter(({ worktree }) => worktree && prospect(worktree).tone === "bad").length;
  item.id = `${board.key} worktrees`;
  item.description = dotted(String(cards.length), failing > 0 && `${failing} not clean`);
  item.tooltip = "In the order that lets most of them land";
  item.accessibilityInformation = { label: `Worktrees: ${item.description}` };
  item.contextValue = ",worktrees,";
  const order = (changes.unfolded.has(item.id) && changes.landingOrderOf(board, cards)) || [];
  const place = ({ id }: Card) => (order.includes(id) ? order.indexOf(id) : order.length);
  const children = cards
    .toSorted((one, other) => place(one) - place(other) || one.id - other.id)
    .map((card) => landingNode({ board, card }, `${item.id} ${card.uid}`));
  return [{ item, board, children, isLazy: true }];
}

function landingNode(ref: CardRef, id: string): Node {
  const { card } = ref;
  const conflicts = card.worktree?.convergence?.conflicts ?? [];
  const node = worktreeNode(ref, id, cardName(card));
  const { item } = node;
  item.id = `${id} ${conflicts.length > 0}`;
  item.collapsibleState = conflicts.length ? Expanded : None;
  item.description = card.worktree && prospect(card.worktree).text;
  item.accessibilityInformation = { label: `To land: ${dotted(cardName(card), item.description)}` };
  return { ...node, children: conflicts.map((conflict) => conflictNode(ref, conflict, id)) };
}

function worktreeNode({ board, card }: CardRef, id: string, label: string): Node {
  const item = new vscode.TreeItem(oneLine(label));
  const { worktree } = card;
  item.id = id;
  item.command = { title: "Open Thread", command: "weft.card.open", arguments: [{ board, card }] };
  if (worktree) {
    const { sentence, tone } = prospect(worktree);
    item.iconPath = new vscode.ThemeIcon("git-branch", new vscode.ThemeColor(COLOURS[tone]));
    item.tooltip = [
      sentence,
      branchLine(worktree),
      worktree.unlanded && tally(worktree.unlanded),
      worktree.folder,
    ]
      .filter(Boolean)
      .join("\n");
    item.contextValue = `,${["worktree-row", ...worktreeFlags(card)].join(",")},`;
  }
  return { item, board, card };
}

function conflictNode(ref: CardRef, { card, path: file, symbols }: Conflict, parent: string): Node {
  const { base, folder = "" } = ref.card.worktree ?? {};
  const item = new vscode.TreeItem(`with ${card ? `#${card}` : base}`);
  item.id = `${parent} ${card} ${file}`;
  item.description = dotted(symbols.join(", "), file);
  item.tooltip = `Conflicts ${item.label}: ${item.description}`;
  item.iconPath = new vscode.ThemeIcon("git-merge", new vscode.ThemeColor(COLOURS.bad));
  item.accessibilityInformation = { label: item.tooltip };
  return opening(item, { subject: unlandedOf(ref), location: path.join(folder, file) });
}

/** The words that the menus in package.json match. */
export function worktreeFlags({ worktree }: Card): string[] {
  return [worktree?.folder && "has-worktree", worktree?.unlanded && "unlanded"].flatMap((it) => it || []);
}
