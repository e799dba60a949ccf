// Finding and running programs on this machine.

import { spawn } from "node:child_process";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import which from "which";
import { log } from "../messages";
import { inert, oneLine } from "../shared/wording";

/** The setting, then PATH, then the tool folders. A setting that is wrong is an error, never passed over. */
export async function findServer(): Promise<string | undefined> {
  const setting = vscode.workspace.getConfiguration("weft").get("serverPath", "").trim();
  if (setting) {
    const named = setting.replace(/^~(?=\/)/, homedir());
    if (!path.isAbsolute(named) || !(await which(named, { nothrow: true }))) {
      throw new Error(`weft.serverPath is "${setting}", which is not the absolute path of a program.`);
    }
    log.info(`Using ${named}, from the setting weft.serverPath`);
    return named;
  }
  const found = await findProgram("weft-ls");
  log.info(found ? `Using ${found.path}, from ${found.source}` : `No weft-ls on PATH or in ${toolFolders()}`);
  return found?.path;
}

export async function findProgram(name: string): Promise<{ path: string; source: string } | undefined> {
  const places = { PATH: process.env.PATH?.split(path.delimiter) ?? [], "the tool folder": toolFolders() };
  for (const [source, folders] of Object.entries(places)) {
    // A relative entry would run whatever the open folder holds under that name.
    for (const folder of folders.filter((each) => path.isAbsolute(each))) {
      const found = await which(path.join(folder, name), { nothrow: true });
      if (found) return { path: found, source };
    }
  }
  return undefined;
}

/** Agents inherit it, and would start every Electron program as plain Node. */
export function environment(): NodeJS.ProcessEnv {
  const { ELECTRON_RUN_AS_NODE: _, ...rest } = process.env;
  return rest;
}

/** Runs a program behind a progress notification. Returns its output, or nothing if it was cancelled. */
export function runWithProgress(
  title: string,
  program: string,
  args: string[],
): Thenable<string | undefined> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, (progress, cancellation) => {
    log.info(`Running ${program} ${args.join(" ")}`);
    const child = spawn(program, args, {
      cwd: homedir(),
      env: environment(),
      stdio: ["ignore", "pipe", "pipe"],
    });
    let output = "";
    let remarks = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output += text;
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      remarks += text;
      log.info(text.trimEnd());
      progress.report({ message: inert(oneLine(text.trim().split("\n").at(-1) ?? "", 80)) });
    });
    cancellation.onCancellationRequested(() => child.kill());
    return new Promise<string | undefined>((resolve, reject) => {
      child.on("error", reject).on("close", (code) => {
        if (cancellation.isCancellationRequested) resolve(undefined);
        else if (code === 0) resolve(output);
        else reject(new Error(`${title} failed. ${(remarks || output).trim().slice(-500)}`));
      });
    });
  });
}

function toolFolders(): string[] {
  const { UV_TOOL_BIN_DIR, PIPX_BIN_DIR, XDG_BIN_HOME } = process.env;
  return [UV_TOOL_BIN_DIR, PIPX_BIN_DIR, XDG_BIN_HOME, path.join(homedir(), ".local", "bin")].filter(
    (folder): folder is string => Boolean(folder),
  );
}
