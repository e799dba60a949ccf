// From nothing installed to a running demo.

import { readdir } from "node:fs/promises";
import * as path from "node:path";
import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import type { Boards } from "../board/boards";
import { command, setContext, tell, warn } from "../messages";
import { realPath } from "../paths";
import { findProgram, runWithProgress } from "../server/programs";

const INSTALLERS = { uv: ["tool", "install", "--force"], pipx: ["install", "--force"] };
const UV_GUIDE = "https://docs.astral.sh/uv/getting-started/installation/";
const DEMO_FOLDER = "demoFolder";
const WELCOME_PAGE_MS = 500;
const OFFERED = "offeredInstall";

export function firstRunCommands(boards: Boards, context: vscode.ExtensionContext): vscode.Disposable {
  let installing: Promise<void> | undefined;
  const installOnce = () => {
    installing ??= install(boards, context).finally(() => {
      installing = undefined;
    });
    return installing;
  };
  return vscode.Disposable.from(
    command("weft.server.install", installOnce),
    command("weft.help.demo", () => openDemo(boards, context)),
    command("weft.help.walkthrough", async () => {
      const open = () =>
        vscode.commands.executeCommand(
          "workbench.action.openWalkthrough",
          `${context.extension.id}#start`,
          false,
        );
      // VS Code reads extensions' walkthroughs only as its welcome page first opens, too late for that call.
      await open();
      await setTimeout(WELCOME_PAGE_MS);
      await open();
      // For the same reason it has missed the install, which ticks the first step.
      setContext("installed", false);
      setContext("installed", Boolean(boards.server));
    }),
    boards.events.changed.event(() => greet(boards, context)),
  );
}

async function greet(boards: Boards, { globalState }: vscode.ExtensionContext): Promise<void> {
  if (boards.state === "missing" && !globalState.get(OFFERED)) {
    void globalState.update(OFFERED, true);
    await offerInstall(boards);
  }
  const demo = boards.all.find((board) => board.folder.uri.fsPath === globalState.get(DEMO_FOLDER));
  if (demo?.isReady) {
    void globalState.update(DEMO_FOLDER, undefined);
    await vscode.commands.executeCommand("weft.cards.focus");
    const [claim] = (await demo.request("weft/claims", {})).claims;
    if (claim) await vscode.window.showTextDocument(vscode.Uri.joinPath(demo.folder.uri, claim.path));
    await vscode.commands.executeCommand("weft.card.next");
  }
}

async function offerInstall(boards: Boards): Promise<void> {
  const agreed = await tell("Weft's server is not installed. Install it now, with uv or pipx?", "Install");
  if (agreed && !boards.server) {
    await vscode.commands.executeCommand("weft.server.install");
  }
}

async function install(boards: Boards, context: vscode.ExtensionContext): Promise<void> {
  requireTrust();
  if (process.platform === "win32") throw new Error("On Windows, Weft runs in WSL. Reopen the folder there.");
  const folder = context.asAbsolutePath("server");
  const wheels = (await readdir(folder)).filter((name) => name.endsWith(".whl"));
  for (const [name, args] of Object.entries(INSTALLERS)) {
    const installer = await findProgram(name);
    if (!installer) continue;
    const title = `Installing Weft with ${name}`;
    const files = wheels.map((wheel) => path.join(folder, wheel));
    if ((await runWithProgress(title, installer.path, [...args, ...files])) === undefined) return;
    await boards.connect();
    if (!boards.server)
      throw new Error(`${name} installed Weft, but weft-ls was not found. Set weft.serverPath.`);
    void tell(`Weft is installed in ${path.dirname(boards.server)}.`);
    return;
  }
  void warn("Installing Weft takes uv or pipx, and neither was found.", "Get uv").then(
    (choice) => choice && vscode.env.openExternal(vscode.Uri.parse(UV_GUIDE)),
  );
}

async function openDemo(boards: Boards, context: vscode.ExtensionContext): Promise<void> {
  requireTrust();
  if (!boards.server) return offerInstall(boards);
  const weft = path.join(path.dirname(await realPath(boards.server)), "weft");
  const output = await runWithProgress("Setting up the demo", weft, ["demo", "--keep", "--json"]);
  if (output === undefined) return;
  const { folder }: { folder: string } = JSON.parse(output);
  await context.globalState.update(DEMO_FOLDER, folder);
  await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(folder), {
    forceNewWindow: Boolean(vscode.workspace.workspaceFolders),
    noRecentEntry: true,
  });
}

function requireTrust(): void {
  if (!vscode.workspace.isTrusted) throw new Error("Weft starts nothing until you trust this workspace.");
}
