// The language client of one folder, fitted to share a window with those of the others.

import * as vscode from "vscode";
import {
  CloseAction,
  CodeLensRequest,
  ErrorAction,
  ExecuteCommandRequest,
  LanguageClient,
  type Middleware,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import { log } from "../messages";
import type { MarkData } from "../protocol.generated";
import { inert } from "../shared/wording";
import { environment } from "./programs";

export const SOURCE = "weft";

export const RUN_ON_SERVER = "weft.server.run";

const WITH_SECRETS = ["weft/setSecret", "weft/addWebhook", "weft/rotateWebhook"];

export interface ClientOwner {
  readonly folder: vscode.WorkspaceFolder;
  /** Whether this client, and no other, draws in the file. */
  draws(uri: vscode.Uri): boolean;
  marked(uri: vscode.Uri, marks: MarkData[]): void;
  /** The text with each card named by its number alone. */
  withoutTitles(text: string): string;
}

export class WeftClient extends LanguageClient {
  constructor(server: string, owner: ClientOwner, closed: () => void) {
    super(
      "weft",
      "Weft",
      { command: server, args: ["--stdio"], options: { cwd: owner.folder.uri.fsPath, env: environment() } },
      {
        documentSelector: [{ scheme: "file" }],
        workspaceFolder: owner.folder,
        initializationOptions: { savesBuffers: true, reconnects: true },
        outputChannel: log,
        traceOutputChannel: withoutSecrets(log),
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            closed();
            return { action: CloseAction.DoNotRestart, handled: true, message: "The host went away." };
          },
        },
        middleware: { ...syncing(owner.folder), ...drawing(owner) },
      },
    );
  }

  refreshLenses(): void {
    for (const { document } of vscode.window.visibleTextEditors) {
      this.getFeature(CodeLensRequest.method).getProvider(document)?.onDidChangeCodeLensEmitter.fire();
    }
  }

  /** Every folder's server has the same commands, and VS Code lets an id be registered once. */
  override registerFeature(feature: Parameters<LanguageClient["registerFeature"]>[0]): void {
    if ("registrationType" in feature && feature.registrationType.method === ExecuteCommandRequest.method)
      return;
    super.registerFeature(feature);
  }

  /** The board says when the connection is down, and a host that restarts is no news. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** Tells the host's "Start a thread on this selection" from its action on a TODO, which has a prompt. */
export function lacksInstruction({ command, arguments: args }: vscode.Command): boolean {
  return command === "weft.createCard" && !args?.[0].prompt;
}

/** A verbose trace has each request's parameters and result. */
function withoutSecrets(channel: vscode.LogOutputChannel): vscode.LogOutputChannel {
  const trace = (text: string) => {
    const method = WITH_SECRETS.find((each) => text.includes(each));
    channel.trace(method ? `${method}, not logged` : text);
  };
  return Object.create(channel, { trace: { value: trace } });
}

/** A file outside every folder may still be in this one's repository, where unsaved text must hold agents. */
function syncing(folder: vscode.WorkspaceFolder): Middleware {
  const isOurs = ({ uri }: vscode.TextDocument) =>
    (vscode.workspace.getWorkspaceFolder(uri) ?? folder).uri.toString() === folder.uri.toString();
  const ifOurs = async (document: vscode.TextDocument, next: (it: vscode.TextDocument) => Promise<void>) =>
    isOurs(document) ? next(document) : undefined;
  return {
    didOpen: ifOurs,
    didSave: ifOurs,
    didClose: ifOurs,
    didChange: async (event, next) => (isOurs(event.document) ? next(event) : undefined),
  };
}

function drawing(owner: ClientOwner): Middleware {
  const routed = ({ title, command, arguments: args }: vscode.Command): vscode.Command => ({
    title: inert(title),
    command: command && RUN_ON_SERVER,
    arguments: [owner.folder.uri.toString(), command, args?.[0]],
  });
  return {
    handleDiagnostics: (uri, diagnostics, next) => {
      const drawn = owner.draws(uri) ? diagnostics : [];
      owner.marked(
        uri,
        drawn.flatMap((diagnostic) => (diagnostic as { data?: MarkData }).data ?? []),
      );
      next(uri, drawn);
    },
    provideHover: (document, position, token, next) => {
      // On the name, the diagnostic's own hover already says the same.
      const onName = vscode.languages
        .getDiagnostics(document.uri)
        .some(({ source, range }) => source === SOURCE && range.contains(position));
      return owner.draws(document.uri) && !onName ? next(document, position, token) : undefined;
    },
    provideCodeLenses: async (document, token, next) => {
      const lenses = (owner.draws(document.uri) && (await next(document, token))) || [];
      return lenses.map(({ range, command }, at) => {
        if (!command) return new vscode.CodeLens(range);
        const title = fitted(owner, lenses, at);
        return new vscode.CodeLens(range, { ...routed({ ...command, title }), tooltip: command.title });
      });
    },
    provideCodeActions: async (document, range, context, token, next) => {
      const offered = owner.draws(document.uri) ? await next(document, range, context, token) : [];
      return offered?.flatMap((action) => {
        // editor/selection.ts offers to start a thread itself, and asks for the instruction.
        if (typeof action.command !== "object" || lacksInstruction(action.command)) return [];
        const drawn = new vscode.CodeAction(inert(action.title), (action as vscode.CodeAction).kind);
        drawn.command = routed(action.command);
        return [drawn];
      });
    },
  };
}

/**
 * A long line of lenses pushes its answers out of the editor. So lenses that share a line name cards by number,
 * and among four or more only a clash's first answer keeps its explanation.
 */
function fitted(owner: ClientOwner, lenses: vscode.CodeLens[], at: number): string {
  const { range, command } = lenses[at] as vscode.CodeLens;
  const title = command?.title ?? "";
  const sharing = lenses.filter((other) => other.range.start.line === range.start.line).length;
  const isFirstAnswer = command?.command && !lenses[at - 1]?.command?.command;
  if (sharing === 1) return title;
  const short = owner.withoutTitles(title);
  return sharing < 4 || isFirstAnswer ? short : short.replace(/: .*/, "");
}
