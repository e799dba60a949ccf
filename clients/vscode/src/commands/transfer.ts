// Moving a whole board through a file.

import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Board } from "../board/board";
import type { Boards } from "../board/boards";
import { tell, withProgress } from "../messages";
import type { Transferred } from "../protocol.generated";
import { inert } from "../shared/wording";
import { acted } from "./actions";
import { onBoard } from "./targets";

export function transferCommands(boards: Boards): vscode.Disposable {
  return vscode.Disposable.from(
    onBoard(boards, "weft.board.export", exportBoard),
    onBoard(boards, "weft.board.import", importBoard),
  );
}

async function exportBoard(board: Board): Promise<void> {
  // Outside the repository, since it holds every conversation.
  const defaultUri = vscode.Uri.file(path.join(homedir(), `${board.folder.name}.weft`));
  const file = await vscode.window.showSaveDialog({ title: "Export the board", defaultUri });
  if (!file) return;
  // The dialog has asked before it names a file that is there.
  const request = board.request("weft/exportBoard", { path: file.fsPath, replace: true });
  const exported = await withProgress("Exporting the board", request);
  report(`Exported ${exported.contents} to ${exported.path}.`, exported);
}

async function importBoard(board: Board): Promise<void> {
  const title = "Import a board, from someone you trust";
  const [file] =
    (await vscode.window.showOpenDialog({ title, defaultUri: vscode.Uri.file(homedir()) })) ?? [];
  if (!file) return;
  const request = board.request("weft/importBoard", { path: file.fsPath });
  const imported = await withProgress("Importing the board", request);
  acted.fire();
  report(`Imported ${imported.contents}.`, imported);
}

/** Notes say what is left to do, and a notification would cut them short. */
function report(outcome: string, { notes }: Transferred): void {
  if (!notes.length) return void tell(outcome);
  void vscode.window.showInformationMessage(inert(outcome), {
    modal: true,
    detail: inert(notes.join("\n\n")),
  });
}
