// The one menu of every installed agent's and provider's models.

import * as vscode from "vscode";
import type { Board, CardRef } from "../board/board";
import { showError, tell } from "../messages";
import { type AgentInfo, LIMITS, type Models } from "../protocol.generated";
import { dotted, inert } from "../shared/wording";

type Row = vscode.QuickPickItem & { model?: string; advice?: string };

const REFRESH = { iconPath: new vscode.ThemeIcon("refresh"), tooltip: "Ask the agents again" };

export async function changeModel({ board, card }: CardRef): Promise<void> {
  const title = `Model of #${card.id}. Another agent's model hands the card over.`;
  const model = await pickModel(board, title);
  if (model) await board.request("weft/updateCard", { card: card.id, model });
}

export async function pickModel(board: Board, title: string): Promise<string | undefined> {
  return (await pick(board, title, false))?.[0];
}

export function pickModelsForAttempts(board: Board): Promise<string[] | undefined> {
  return pick(board, `Two to ${LIMITS.ATTEMPTS} models, one for each attempt`, true);
}

function pick(board: Board, title: string, many: boolean): Promise<string[] | undefined> {
  const picker = vscode.window.createQuickPick<Row>();
  picker.title = inert(title);
  picker.placeholder = many ? "Search the models" : "Search the models, or type a name that is not listed";
  picker.canSelectMany = many;
  picker.matchOnDescription = true;
  picker.ignoreFocusOut = true;
  picker.buttons = [REFRESH];
  const load = async (refresh: boolean) => {
    picker.busy = true;
    const found = await board.request("weft/models", { refresh }).catch(showError);
    picker.items = found ? rows(found).filter((row) => !many || !row.advice) : [];
    picker.busy = false;
  };
  void load(false);
  picker.onDidTriggerButton(() => load(true));
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      const [first] = picker.selectedItems;
      const typed = many || first || picker.busy ? [] : picker.value.trim() || [];
      const models = picker.selectedItems.flatMap((row) => row.model ?? []).concat(typed);
      if (first?.advice) void tell(first.advice);
      if (many ? models.length < 2 || models.length > LIMITS.ATTEMPTS : !models.length) return;
      resolve(models);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
  });
}

function rows({ agents, models }: Models): Row[] {
  const separator = (label: string): Row => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const offered = agents.flatMap(({ name, title, enforcement }) => [
    separator(dotted(title, enforcement === "held" ? "gated" : "edits only detected")),
    ...models
      .filter(({ agent }) => agent === name)
      .map(({ id, title, description, limit }) => ({
        label: `${limit ? "$(warning) " : ""}${inert(title)}`,
        description: inert(id),
        detail: inert(dotted(limit?.text, description)) || undefined,
        model: id,
      })),
  ]);
  return [...offered, separator("unavailable"), ...agents.flatMap(unavailable)];
}

function unavailable({ title, program, install, problem }: AgentInfo): Row[] {
  if (program && !problem) return [];
  const advice = problem ? `${problem.text} ${problem.advice}` : install;
  return [{ label: `$(circle-slash) ${inert(title)}`, description: inert(advice), advice }];
}
