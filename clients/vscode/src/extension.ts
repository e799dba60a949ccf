// Wires the extension together. The host decides everything; the rest of src/ draws it.

import type * as vscode from "vscode";
import { notifyOutOfSight, showStatus } from "./board/attention";
import { Boards } from "./board/boards";
import { showBoard } from "./board/tree";
import { boardCommands } from "./commands/board";
import { cardCommands } from "./commands/cards";
import { firstRunCommands } from "./commands/first-run";
import { drawBadges } from "./editor/badges";
import { drawGutter } from "./editor/gutter";
import { offerThreadsOnCode } from "./editor/selection";
import { Threads } from "./thread/threads";

let boards: Boards | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  boards = new Boards();
  const threads = new Threads(boards, context);
  context.subscriptions.push(
    threads,
    showBoard(boards),
    showStatus(boards),
    notifyOutOfSight(boards, (ref) => threads.isInSight(ref)),
    drawGutter(boards, context.extension),
    drawBadges(boards),
    offerThreadsOnCode(boards, threads),
    boardCommands(boards, threads),
    cardCommands(boards, threads, context.extension),
    firstRunCommands(boards, context),
  );
  await boards.connect();
}

export async function deactivate(): Promise<void> {
  await boards?.dispose();
}
