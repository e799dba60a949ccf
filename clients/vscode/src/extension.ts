// Wires the extension together. The host decides everything; the rest of src/ draws it.

import * as vscode from "vscode";
import { agentCommands } from "./agents/commands";
import { heldCommand } from "./automation/held";
import { showOutlets } from "./automation/outlets";
import { showTriggers } from "./automation/triggers";
import { notifyOutOfSight, showStatus } from "./board/attention";
import { Boards } from "./board/boards";
import { showCopilot } from "./board/copilot";
import { showBoard } from "./board/tree";
import { boardCommands } from "./commands/board";
import { cardCommands } from "./commands/cards";
import { firstRunCommands } from "./commands/first-run";
import { transferCommands } from "./commands/transfer";
import { drawBadges } from "./editor/badges";
import { drawGutter } from "./editor/gutter";
import { offerThreadsOnCode } from "./editor/selection";
import { githubCommands } from "./github/commands";
import { memoryCommands } from "./memory/commands";
import { Pages } from "./pages";
import { planCommands } from "./plans/commands";
import { showPlans } from "./plans/view";
import { Changes } from "./review/changes";
import { reviewCommands } from "./review/commands";
import { drawComments } from "./review/comments";
import { ReviewDocuments } from "./review/documents";
import { showRules } from "./rules/view";
import { showSecrets } from "./safety/secrets";
import { trustCommands } from "./safety/trust";
import { showServices } from "./services/view";
import { Threads } from "./thread/threads";
import { worktreeCommands } from "./worktrees/commands";

let boards: Boards | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  boards = new Boards();
  const threads = new Threads(boards, context);
  const changes = new Changes();
  const documents = new ReviewDocuments(boards);
  const pages = new Pages();
  context.subscriptions.push(
    pages,
    threads,
    documents,
    boards.events.claimsChanged.event(() => changes.filesChanged()),
    boards.events.cardRemoved.event(({ card }) => changes.forget(card.uid)),
    // The host announces only the files that it keeps a ledger of, and the pile counts them all.
    vscode.workspace.onDidSaveTextDocument(() => changes.filesChanged()),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && changes.filesChanged()),
    drawComments(documents),
    reviewCommands(boards, threads, changes, documents),
    worktreeCommands(boards, threads),
    agentCommands(boards),
    showBoard(boards, changes),
    showStatus(boards),
    showServices(boards, pages),
    showSecrets(boards),
    showPlans(boards),
    planCommands(boards, threads, pages, context.extensionUri),
    showCopilot(boards, threads),
    showRules(boards, threads),
    memoryCommands(boards, context.workspaceState),
    githubCommands(boards, threads),
    showTriggers(boards, threads, pages),
    showOutlets(boards),
    heldCommand(pages),
    trustCommands(boards, pages),
    notifyOutOfSight(boards, (ref) => threads.isInSight(ref)),
    drawGutter(boards, context.extension),
    drawBadges(boards),
    offerThreadsOnCode(boards, threads),
    boardCommands(boards, threads, pages),
    transferCommands(boards),
    cardCommands(boards, threads, context.extension),
    firstRunCommands(boards, context),
  );
  await boards.connect();
}

export async function deactivate(): Promise<void> {
  await boards?.dispose();
}
