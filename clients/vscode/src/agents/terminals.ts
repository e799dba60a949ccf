// An agent's own program in a terminal of the editor: to log in, or to carry a card on.

import * as vscode from "vscode";
import type { Board } from "../board/board";
import { showError, tell } from "../messages";
import type { Continuation, LoginParams, TerminalParams } from "../protocol.generated";

export async function continueInTerminal(board: Board, params: TerminalParams): Promise<void> {
  open(`#${params.card}`, await board.request("weft/terminal", params));
}

export async function logIn(board: Board, params: LoginParams): Promise<void> {
  const terminal = open("Log in", await board.request("weft/login", params));
  const closing = vscode.window.onDidCloseTerminal((closed) => {
    if (closed !== terminal) return;
    closing.dispose();
    const { code, reason } = terminal.exitStatus ?? {};
    if (code !== 0 || reason !== vscode.TerminalExitReason.Process) return;
    board.request("weft/loggedIn", params).then(({ cards }) => {
      void tell(
        `Logged in.${cards.length ? ` Carrying on: ${cards.map(({ id }) => `#${id}`).join(", ")}.` : ""}`,
      );
    }, showError);
  });
}

function open(name: string, { command, folder, environment, unset }: Continuation): vscode.Terminal {
  const [shellPath, ...shellArgs] = command;
  const env = {
    ...Object.fromEntries(unset.map((variable) => [variable, null])),
    ...(environment as Record<string, string>),
  };
  // Transient, because VS Code would store the environment to restore it, and that may hold a key.
  const terminal = vscode.window.createTerminal({
    name,
    shellPath,
    shellArgs,
    cwd: folder,
    env,
    isTransient: true,
  });
  terminal.show();
  return terminal;
}
