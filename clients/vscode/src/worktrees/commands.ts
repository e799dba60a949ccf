// Opening, comparing, landing and clearing up worktrees.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Board, CardRef } from "../board/board";
import type { Boards } from "../board/boards";
import { pickCard } from "../commands/pickers";
import { onBoard } from "../commands/targets";
import { ask, command, tell, warn, withProgress } from "../messages";
import type { Card, LandParams } from "../protocol.generated";
import type { Side } from "../review/lines";
import { readChanges, reviewUri, unlandedOf } from "../review/subject";
import { cardName, inert, oneLine } from "../shared/wording";
import type { Threads } from "../thread/threads";
import { cleanUp } from "./cleaning";

interface Target {
  board?: Board;
  card?: Card;
}

export function worktreeCommands(boards: Boards, threads: Threads): vscode.Disposable {
  const onCard = (
    name: string,
    fits: (card: Card) => unknown,
    run: (ref: CardRef, other?: number) => unknown,
  ) =>
    command(`weft.worktree.${name}`, async (target?: Target, other?: unknown) => {
      const { board, card } = target ?? {};
      const active = threads.active && fits(threads.active.card) ? threads.active : undefined;
      const ref =
        board && card ? { board, card } : (active ?? (await pickCard(boards.distinct, "Which card?", fits)));
      if (ref) await run(ref, typeof other === "number" ? other : undefined);
    });

  const hasFolder = ({ worktree }: Card) => worktree?.folder;
  const canLand = ({ worktree }: Card) => worktree?.folder || worktree?.saved;
  const canLeave = ({ actions }: Card) => actions.some(({ id }) => id === "isolate" || id === "worktree");

  return vscode.Disposable.from(
    onCard("open", hasFolder, ({ card }) =>
      vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(card.folder), {
        forceNewWindow: true,
        noRecentEntry: true,
      }),
    ),
    onCard("diff", hasFolder, (ref, other) => showUnlanded(ref, other)),
    onCard(
      "compare",
      ({ attempts }) => attempts,
      async (ref) => {
        threads.open(ref);
        await ref.board.request("weft/compare", { card: ref.card.id });
      },
    ),
    onCard("isolate", canLeave, ({ board, card }) =>
      withProgress(`Moving #${card.id} to a worktree`, board.request("weft/isolate", { card: card.id })),
    ),
    onCard("land", canLand, ({ board, card }) => land(board, { cards: [card.id] })),
    onCard("landOnto", canLand, async ({ board, card }) => {
      const title = inert(`Land ${cardName(card)} on which branch?`);
      const onto = await ask({ title, value: card.worktree?.base });
      if (onto?.trim()) await land(board, { cards: [card.id], onto: onto.trim() });
    }),
    onBoard(boards, "weft.worktree.landAll", (board) => land(board, { all: true })),
    onBoard(boards, "weft.worktree.converge", converge),
    onBoard(boards, "weft.worktree.cleanUp", cleanUp),
  );
}

/** Every file in one editor: against the base, or against another attempt. */
async function showUnlanded({ board, card }: CardRef, otherId?: number): Promise<void> {
  const other = otherId ? board.cards.get(otherId) : undefined;
  const read = async (each: Card) => {
    const subject = unlandedOf({ board, card: each });
    const paths = (await readChanges(subject)).files.map((file) => file.path);
    const uri = (file: string, side: Side) => reviewUri(subject, path.join(each.folder, file), side);
    return { paths, uri };
  };
  const [ours, theirs] = await Promise.all([read(card), other && read(other)]);
  // Where only one of the two has changed a file, the other still has the base's text.
  const rows = [...new Set([...ours.paths, ...(theirs?.paths ?? [])])].sort().map((file) => {
    const left = theirs?.paths.includes(file) ? theirs.uri(file, "after") : ours.uri(file, "before");
    const right = theirs && !ours.paths.includes(file) ? theirs.uri(file, "before") : ours.uri(file, "after");
    return [right, left, right];
  });
  if (!rows.length) return void tell(`#${card.id} has nothing to land.`);
  const title = `${other ? `#${other.id}` : card.worktree?.base} ↔ #${card.id}`;
  const groups = vscode.window.tabGroups;
  const threadColumns = groups.all
    .filter(({ activeTab }) => activeTab?.input instanceof vscode.TabInputWebview)
    .map(({ viewColumn }) => viewColumn);
  await vscode.commands.executeCommand("vscode.changes", title, rows);
  // That editor takes no column, so it is moved off a thread that it has covered.
  const { viewColumn, activeTab } = groups.activeTabGroup;
  if (threadColumns.includes(viewColumn) && !(activeTab?.input instanceof vscode.TabInputWebview))
    await vscode.commands.executeCommand(
      `workbench.action.moveEditorTo${viewColumn > 1 ? "Previous" : "Next"}Group`,
    );
}

async function land(board: Board, params: LandParams): Promise<void> {
  const { outcomes } = await withProgress("Landing", board.request("weft/land", params));
  const landed = outcomes.filter((outcome) => outcome.landed);
  if (!outcomes.length) void tell("No worktree card is waiting to land.");
  if (landed.length) void tell(landed.map(({ card, text }) => `#${card.id}: ${text}`).join(" "));
  for (const { card, text } of outcomes.filter((outcome) => !outcome.landed)) {
    void warn(`${cardName(card)} did not land. ${oneLine(text, 400)}`, "Open").then(
      (choice) => choice && vscode.commands.executeCommand("weft.card.open", { board, card }),
    );
  }
}

async function converge(board: Board): Promise<void> {
  const { cards, order } = await withProgress(
    "Merging on trial",
    board.request("weft/converge", { checks: true }),
  );
  const troubles = cards.flatMap(({ id, worktree }) =>
    worktree?.convergence && worktree.convergence.state !== "clean"
      ? `#${id}: ${worktree.convergence.text}`
      : [],
  );
  if (!order.length) return void tell("No worktree has anything to land.");
  const text = [`Landing order: ${order.map((id) => `#${id}`).join(", ")}.`, ...troubles].join(" ");
  void tell(text, "Land All").then(
    (choice) => choice && vscode.commands.executeCommand("weft.worktree.landAll", { board }),
  );
}
