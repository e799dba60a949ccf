// Asking for a new thread's instruction in the palette.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Board } from "../board/board";
import { showError } from "../messages";
import type { CreateCardParams, Selection } from "../protocol.generated";
import { dotted, inert } from "../shared/wording";
import type { Threads } from "../thread/threads";

const WAYS: (vscode.QuickPickItem & { params?: CreateCardParams })[] = [
  { label: "$(play) Start now", params: {} },
  {
    label: "$(checklist) Plan first",
    description: "changes nothing until you approve",
    params: { mode: "plan" },
  },
  { label: "$(inbox) Add to Backlog", params: { backlog: true } },
  { label: "$(edit) Continue in a tab", description: "for several lines, images, @files, the model" },
];

/** The box stays open until the card exists, so a refusal loses nothing that was typed. */
export function askForThread(
  board: Board,
  threads: Threads,
  { selection, suggestion = "" }: { selection?: Selection; suggestion?: string } = {},
): void {
  const picker = vscode.window.createQuickPick<(typeof WAYS)[number]>();
  const place = selection && `${path.basename(selection.path)}:${selection.startLine}-${selection.endLine}`;
  picker.title = inert(dotted("New thread", selection?.symbol, place ?? board.folder.name));
  picker.placeholder = "What should the agent do?";
  picker.value = suggestion;
  picker.ignoreFocusOut = true;
  // Matching would move a row that happens to hold the typed letters under Enter.
  picker.items = WAYS.map((way) => ({ ...way, alwaysShow: true }));
  picker.onDidChangeValue(() => {
    picker.activeItems = picker.items.slice(0, 1);
  });
  picker.onDidAccept(async () => {
    const params = picker.selectedItems[0]?.params;
    const prompt = picker.value;
    if (picker.busy || (params && !prompt.trim() && !selection)) return;
    if (!params) {
      picker.hide();
      return threads.compose(board, prompt, selection);
    }
    picker.busy = true;
    try {
      const card = await board.request("weft/createCard", { ...params, prompt, selection });
      picker.hide();
      if (params.backlog) vscode.window.setStatusBarMessage(`Added #${card.id} to Backlog`, 4000);
      else threads.open({ board, card });
    } catch (error) {
      picker.busy = false;
      showError(error);
    }
  });
  picker.onDidHide(() => picker.dispose());
  picker.show();
}
