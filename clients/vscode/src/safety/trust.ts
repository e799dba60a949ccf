// Trusting what a project would run, and the folders that cards may reach outside their own.

import { dirname } from "node:path";
import * as vscode from "vscode";
import type { Board } from "../board/board";
import type { Boards } from "../board/boards";
import { pickBoard } from "../commands/pickers";
import { command, confirm, tell } from "../messages";
import type { Pages } from "../pages";
import type { Runnable, TrustedFolder } from "../protocol.generated";
import { dotted, inert } from "../shared/wording";

/** A system's own dialog does not scroll. */
const DIALOG = { lines: 20, characters: 1500 };
const ACCESS = { read: "read only", write: "read and write" };

export function trustCommands(boards: Boards, pages: Pages): vscode.Disposable {
  const onBoard = (name: string, run: (board: Board) => unknown) =>
    command(`weft.trust.${name}`, async () => {
      const board = await pickBoard(boards, boards.distinct);
      if (board) await run(board);
    });
  return vscode.Disposable.from(
    onBoard("project", (board) => review(board, pages)),
    onBoard("folders", manageFolders),
  );
}

/** What is too long for a dialog opens as a page. */
export async function confirmInFull(
  question: string,
  text: string,
  button: string,
  { pages, title, key }: { pages: Pages; title: string; key: string },
): Promise<boolean> {
  if (text.length <= DIALOG.characters && text.split("\n").length <= DIALOG.lines)
    return confirm(question, text, button);
  const page = pages.address(title, key);
  pages.write(page, text);
  // Its lines wrap, and begin below the question, so that none is out of sight.
  const document = await vscode.workspace.openTextDocument(page);
  await vscode.window.showTextDocument(
    await vscode.languages.setTextDocumentLanguage(document, "weft-consent"),
  );
  const rows = ["Leave It as It Is", button];
  return (await vscode.window.showQuickPick(rows, { title: question, ignoreFocusOut: true })) === button;
}

async function review(board: Board, pages: Pages): Promise<void> {
  const { trusted, runs, digest, file } = await board.request("weft/trustStatus", {});
  const { name } = board.folder;
  if (!runs.length && trusted)
    return void tell(`${name} has no commands, hooks or MCP servers that need trust.`);
  const question = inert(trusted ? `${name} is trusted to run these.` : `Trust ${name} to run these?`);
  const button = trusted ? "Revoke Trust" : "Trust";
  const text = listed(runs, `${dirname(file)}/`);
  if (!(await confirmInFull(question, text, button, { pages, title: `What ${name} runs`, key: board.key })))
    return;
  const now = await board.request("weft/trust", trusted ? { revoke: true } : { digest });
  void tell(`${name} is ${now.trusted ? "trusted, until what it would run changes" : "not trusted"}.`);
}

function listed(runs: Runnable[], root: string): string {
  const files = [...new Set(runs.map(({ file }) => file))];
  const mark = ({ trusted }: Runnable) => (!trusted && runs.some((run) => run.trusted) ? "(new) " : "");
  const lines = (file: string) =>
    runs.filter((run) => run.file === file).map((run) => `• ${mark(run)}${run.kind}: ${run.text}`);
  const short = (file: string) => (file.startsWith(root) ? file.slice(root.length) : file);
  return files.map((file) => [short(file), ...lines(file)].join("\n")).join("\n\n");
}

async function manageFolders(board: Board): Promise<void> {
  const { folders } = await board.request("weft/trustedFolders", {});
  const rows: (vscode.QuickPickItem & { folder?: TrustedFolder })[] = [
    { label: "$(add) Trust a folder…" },
    ...folders.map((folder) => ({
      label: `$(folder) ${inert(folder.path)}`,
      description: dotted(ACCESS[folder.access], folder.card ? `#${folder.card} only` : "every card"),
      folder,
    })),
  ];
  const chosen = await vscode.window.showQuickPick(rows, {
    title: "Folders that cards reach without asking",
    placeHolder: folders.length ? "Choose one to take it back" : "There are none",
    ignoreFocusOut: true,
  });
  if (!chosen) return;
  if (!chosen.folder) await addFolder(board);
  else if (await confirm("Take this folder back?", chosen.folder.path, "Take Back"))
    await board.request("weft/trustFolder", { ...chosen.folder, revoke: true });
  await manageFolders(board);
}

async function addFolder(board: Board): Promise<void> {
  const options = { title: "Trust a folder", canSelectFiles: false, canSelectFolders: true };
  const path = (await vscode.window.showOpenDialog(options))?.[0]?.fsPath;
  if (!path) return;
  const rows = (["read", "write"] as const).map((access) => ({
    label: `Cards may ${ACCESS[access]}`,
    access,
  }));
  const chosen = await vscode.window.showQuickPick(rows, { title: inert(path), ignoreFocusOut: true });
  if (chosen) await board.request("weft/trustFolder", { path, access: chosen.access });
}
