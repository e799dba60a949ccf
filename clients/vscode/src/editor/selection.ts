// From the code to a thread: start one on a selection or a problem, or add a selection to a card.

import * as vscode from "vscode";
import { CodeActionRequest } from "vscode-languageclient/node";
import type { Board } from "../board/board";
import type { Boards } from "../board/boards";
import { askForThread } from "../commands/new-thread";
import { pickCard } from "../commands/pickers";
import { command } from "../messages";
import type { Selection } from "../protocol.generated";
import { lacksInstruction, SOURCE } from "../server/client";
import { oneLine } from "../shared/wording";
import type { Threads } from "../thread/threads";

const { QuickFix, Refactor } = vscode.CodeActionKind;

interface Place {
  document: vscode.TextDocument;
  range: vscode.Range;
}

export function offerThreadsOnCode(boards: Boards, threads: Threads): vscode.Disposable {
  const start = async (place: Place, suggestion?: string) => {
    const { board, selection } = await describe(boards, place);
    askForThread(board, threads, { selection, suggestion });
  };
  return vscode.Disposable.from(
    command("weft.selection.startThread", () => start(activePlace())),
    command("weft.selection.startThreadAt", start),
    command("weft.selection.addToCard", async () => {
      const { board, selection } = await describe(boards, activePlace());
      const ref = await pickCard([boards.sharing(board)], "Add the selection to which card?");
      if (ref) threads.open(ref).attach(selection);
    }),
    vscode.languages.registerCodeActionsProvider(
      { scheme: "file" },
      {
        provideCodeActions: (document, range, context) =>
          boards.ofFile(document.uri)?.isReady ? codeActions({ document, range }, context) : [],
      },
      { providedCodeActionKinds: [QuickFix, Refactor] },
    ),
  );
}

function codeActions(place: Place, context: vscode.CodeActionContext): vscode.CodeAction[] {
  const action = (title: string, kind: vscode.CodeActionKind, ...args: unknown[]) => {
    const made = new vscode.CodeAction(title, kind);
    made.command = { title, command: "weft.selection.startThreadAt", arguments: args };
    return made;
  };
  const actions = [];
  const [problem] = context.diagnostics
    .filter(({ source, severity }) => source !== SOURCE && severity !== vscode.DiagnosticSeverity.Hint)
    .sort((one, other) => one.severity - other.severity);
  if (problem) {
    // At a point, the host takes the whole definition around it.
    const range = new vscode.Range(problem.range.start, problem.range.start);
    actions.push(
      action("Fix with a thread", QuickFix, { ...place, range }, `Fix: ${oneLine(problem.message)}`),
    );
  }
  // Offered unasked at a bare cursor, it would put a lightbulb on every line of every file.
  if (!place.range.isEmpty || context.triggerKind === vscode.CodeActionTriggerKind.Invoke) {
    actions.push(action("Start a thread on this selection", Refactor, place));
  }
  return actions.filter(({ kind }) => !context.only || (kind && context.only.contains(kind)));
}

function activePlace(): Place {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") throw new Error("Select some code in a saved file first.");
  return { document: editor.document, range: editor.selection };
}

/** The host's own code action carries the selection, with its symbol and its problems. */
async function describe(
  boards: Boards,
  { document, range }: Place,
): Promise<{ board: Board; selection: Selection }> {
  const board = boards.ofFile(document.uri);
  if (!board) throw new Error("Weft has no board for this file. Open its folder first.");
  const client = board.connection.running;
  const convert = client.code2ProtocolConverter;
  const problems = vscode.languages.getDiagnostics(document.uri).filter((it) => it.range.intersection(range));
  const actions = await client.sendRequest(CodeActionRequest.type, {
    textDocument: convert.asTextDocumentIdentifier(document),
    range: convert.asRange(range),
    context: { diagnostics: await convert.asDiagnostics(problems), only: [Refactor.value] },
  });
  for (const { command: offered } of actions ?? []) {
    if (typeof offered === "object" && lacksInstruction(offered)) {
      return { board, selection: offered.arguments?.[0].selection };
    }
  }
  throw new Error(`Weft cannot read ${document.uri.fsPath}.`);
}
