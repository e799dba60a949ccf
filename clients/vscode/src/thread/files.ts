// The files that a thread names: completing `@file`, and opening a path at its line.

import { execFile } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import fuzzysort from "fuzzysort";
import * as vscode from "vscode";
import { workspaceSpelling } from "../paths";

const COMPLETIONS = 12;
const FRESH_MS = 10_000;
const FILES_WITHOUT_GIT = 20_000;

let latest: { folder: string; at: number; files: Promise<string[]> } | undefined;

export async function completeFile(folder: string, query: string): Promise<string[]> {
  const files = await filesIn(folder);
  if (!query) return files.slice(0, COMPLETIONS);
  return fuzzysort.go(query, files, { limit: COMPLETIONS }).map(({ target }) => target);
}

export async function openFile(
  folder: string,
  place: { path: string; line?: number },
  viewColumn: vscode.ViewColumn,
): Promise<void> {
  const file = await resolve(folder, place.path);
  if (!file) return;
  const uri = (await workspaceSpelling())(file);
  if (statSync(file).isDirectory()) return vscode.commands.executeCommand("revealInExplorer", uri);
  const selection = place.line ? new vscode.Range(place.line - 1, 0, place.line - 1, 0) : undefined;
  await vscode.commands.executeCommand("vscode.open", uri, { viewColumn, selection });
}

/** Agents often name a file by the end of its path alone. */
async function resolve(folder: string, named: string): Promise<string | undefined> {
  const whole = path.resolve(folder, named.replace(/^~(?=\/)/, homedir()));
  if (existsSync(whole)) return whole;
  const matches = (await filesIn(folder)).filter((file) => file.endsWith(`/${named}`));
  if (!matches.length) throw new Error(`There is no file ${named} in ${folder}.`);
  const chosen = matches.length === 1 ? matches[0] : await vscode.window.showQuickPick(matches);
  return chosen && path.join(folder, chosen);
}

function filesIn(folder: string): Promise<string[]> {
  if (latest?.folder !== folder || Date.now() - latest.at > FRESH_MS) {
    latest = { folder, at: Date.now(), files: listFiles(folder) };
  }
  return latest.files;
}

/** Git comes first because VS Code's own search for files does not read .gitignore. */
async function listFiles(folder: string): Promise<string[]> {
  try {
    const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    const { stdout } = await promisify(execFile)("git", args, { cwd: folder, maxBuffer: 2 ** 28 });
    return stdout.split("\0").filter(Boolean);
  } catch {
    const found = await vscode.workspace.findFiles(
      new vscode.RelativePattern(folder, "**"),
      undefined,
      FILES_WITHOUT_GIT,
    );
    return found.map((uri) => path.relative(folder, uri.fsPath));
  }
}
