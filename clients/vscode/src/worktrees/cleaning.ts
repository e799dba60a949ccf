// The worktrees' disk use, and removing them.

import * as vscode from "vscode";
import type { Board } from "../board/board";
import { confirm, tell, withProgress } from "../messages";
import type { DiskUse, GcParams } from "../protocol.generated";
import { inert } from "../shared/wording";

type Row = vscode.QuickPickItem & { run?: () => Thenable<unknown> };

export async function cleanUp(board: Board): Promise<void> {
  const measuring = board.request("weft/gc", { dryRun: true });
  const { worktrees, saved } = await withProgress("Measuring the worktrees", measuring);
  if (!worktrees.length && !saved.length) return void tell("There are no worktrees.");
  const removable = worktrees.filter((use) => use.removable);
  const removeAll: Row = {
    label: "$(trash) Remove the spares and closed cards' worktrees",
    description: size(removable),
    run: () => remove(board, {}),
  };
  const rows: Row[] = [
    ...(removable.length ? [removeAll] : []),
    { label: "in use", kind: vscode.QuickPickItemKind.Separator },
    ...worktrees.flatMap((use) => (use.removable ? [] : inUse(board, use))),
    { label: "saved work; choose to copy the ref", kind: vscode.QuickPickItemKind.Separator },
    ...saved.map((ref) => ({
      label: `$(archive) ${inert(ref)}`,
      run: () => vscode.env.clipboard.writeText(ref),
    })),
  ];
  const title = `Worktrees: ${size(worktrees)} on disk`;
  await (await vscode.window.showQuickPick(rows, { title, placeHolder: "Choose what to remove" }))?.run?.();
}

function inUse(board: Board, use: DiskUse): Row {
  const effect =
    "Its agent is stopped, and what has not landed is saved. Continuing the card brings that back.";
  return {
    label: `$(git-branch) ${inert(use.text)}`,
    description: size([use]),
    run: async () => {
      if (use.card && (await confirm(`Remove the worktree of #${use.card}?`, effect, "Remove")))
        await remove(board, { cards: [use.card] });
    },
  };
}

async function remove(board: Board, params: GcParams): Promise<void> {
  const { worktrees } = await withProgress("Removing worktrees", board.request("weft/gc", params));
  const meant = worktrees.filter((use) =>
    params.cards ? params.cards.includes(use.card ?? 0) : use.removable,
  );
  const fates = meant.flatMap(({ card, removed, text }) => (card || !removed ? text : []));
  void tell([`Freed ${size(meant.filter((use) => use.removed))}.`, ...fates].join(" "));
}

function size(uses: DiskUse[]): string {
  const megabytes = uses.reduce((sum, use) => sum + use.bytes, 0) / 1e6;
  return megabytes < 1000 ? `${megabytes.toFixed(1)} MB` : `${(megabytes / 1000).toFixed(1)} GB`;
}
