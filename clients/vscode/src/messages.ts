// The log, and notifications in which nobody's text can become a link.

import * as vscode from "vscode";
import { inert, messageOf } from "./shared/wording";

export const log = vscode.window.createOutputChannel("Weft", { log: true });

export function tell<T extends string>(text: string, ...buttons: T[]): Thenable<T | undefined> {
  return vscode.window.showInformationMessage(inert(text), ...buttons);
}

export function warn<T extends string>(text: string, ...buttons: T[]): Thenable<T | undefined> {
  return vscode.window.showWarningMessage(inert(text), ...buttons);
}

/** As the palette closes, a thread's page may take the focus back late, which would dismiss an ordinary box. */
export function ask(options: vscode.InputBoxOptions): Thenable<string | undefined> {
  return vscode.window.showInputBox({ ...options, ignoreFocusOut: true });
}

export async function confirm(question: string, detail: string, button: string): Promise<boolean> {
  return Boolean(
    await vscode.window.showWarningMessage(question, { modal: true, detail: inert(detail) }, button),
  );
}

export function withProgress<T>(title: string, work: Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () => work);
}

export function showError(error: unknown): void {
  log.error(messageOf(error));
  void vscode.window.showErrorMessage(inert(messageOf(error)));
}

/** For work that nobody asked for, such as a refresh, which the next change will try again. */
export function logError(error: unknown): void {
  log.warn(messageOf(error));
}

export function setContext(name: string, value: string | boolean): void {
  void vscode.commands.executeCommand("setContext", `weft.${name}`, value);
}

/** Ids have two dots, since the server owns every `weft.NAME`. */
export function command<A extends unknown[]>(
  id: `weft.${string}.${string}`,
  run: (...args: A) => unknown,
): vscode.Disposable {
  return vscode.commands.registerCommand(id, async (...args: A) => {
    try {
      await run(...args);
    } catch (error) {
      showError(error);
    }
  });
}
