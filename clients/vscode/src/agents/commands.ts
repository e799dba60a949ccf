// Commands on agents: logging in, spend, and conversations that began outside Weft.

import * as vscode from "vscode";
import type { Board } from "../board/board";
import type { Boards } from "../board/boards";
import { pickBoard } from "../commands/pickers";
import { command, logError, showError, tell, withProgress } from "../messages";
import type { AdoptParams } from "../protocol.generated";
import { inert } from "../shared/wording";
import { showStats } from "./stats";
import { logIn } from "./terminals";

export function agentCommands(boards: Boards): vscode.Disposable {
  const asked = new Set<string>();
  const onBoard = (name: string, run: (board: Board) => unknown) =>
    command(`weft.agents.${name}`, async () => {
      const board = await pickBoard(boards, boards.distinct);
      if (board) await run(board);
    });
  return vscode.Disposable.from(
    onBoard("logIn", pickLogin),
    onBoard("stats", showStats),
    onBoard("adopt", pickAdoption),
    boards.events.statusChanged.event((board) => {
      if (!board.isReady || !board.host || asked.has(board.host.store)) return;
      asked.add(board.host.store);
      askAboutAdoption(board).catch(logError);
    }),
  );
}

async function pickLogin(board: Board): Promise<void> {
  const rows = board
    .request("weft/models", {})
    .then(({ agents }) =>
      agents.filter(({ program }) => program).map(({ name, title }) => ({ label: inert(title), name })),
    );
  const chosen = await vscode.window.showQuickPick(rows, { title: "Log in to" });
  if (chosen) await logIn(board, { agent: chosen.name });
}

/** The host stores an answer. A question that is dismissed comes again in the next window. */
async function askAboutAdoption(board: Board): Promise<void> {
  const { question } = await board.request("weft/adoption", {});
  const answer = question && (await tell(question, "Yes", "No"));
  if (answer) await adopt(board, { agree: answer === "Yes" }).catch(showError);
}

async function pickAdoption(board: Board): Promise<void> {
  const { found, conversations = [] } = await withProgress(
    "Looking for conversations",
    board.request("weft/adoption", { listed: true }),
  );
  const titles = conversations.slice(0, 5).map(({ title }) => title);
  const rows = [
    {
      label: "Yes",
      description: `${found} now, and new ones as they come`,
      detail: inert(titles.join(" · ")),
      params: { agree: true },
    },
    { label: "No", description: "cards that were adopted stay", params: { agree: false } },
    { label: "No, and remove the untouched cards", params: { agree: false, remove: true } },
  ];
  const chosen = await vscode.window.showQuickPick(rows, {
    title: "Make cards of Claude Code's conversations?",
  });
  if (chosen) await adopt(board, chosen.params);
}

async function adopt(board: Board, params: AdoptParams): Promise<void> {
  const { adopted, removed } = await withProgress(
    "Adopting conversations",
    board.request("weft/adopt", params),
  );
  if (adopted.length) void tell(`Conversations that became cards: ${adopted.length}.`);
  if (removed.length) void tell(`Adopted cards removed: ${removed.length}.`);
}
