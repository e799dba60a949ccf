// The two read-only texts of a diff editor, kept equal to the ledger, with a lens on each hunk.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Boards } from "../board/boards";
import { coalesced } from "../coalesce";
import type { Comment, Diff, FileDiff, Hunk } from "../protocol.generated";
import { dotted, inert, messageOf } from "../shared/wording";
import type { Side } from "./lines";
import { hunkName, type Spot } from "./nodes";
import {
  REVIEW_SCHEME,
  type ReviewAddress,
  readChanges,
  reviewUri,
  type Subject,
  subjectName,
} from "./subject";

export interface Reviewed {
  subject: Subject;
  location: string;
  side: Side;
  /** Absent once nothing is left to review in it. */
  file?: FileDiff;
  comments: Comment[];
}

export class ReviewDocuments implements vscode.Disposable {
  readonly loaded = new vscode.EventEmitter<void>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly states = new Map<string, Reviewed>();
  private readonly waiting = new Map<string, Promise<Diff>>();
  private lastRead: Promise<unknown> = Promise.resolve();
  private readonly listeners: vscode.Disposable;

  readonly refresh = coalesced(() => {
    for (const { uri } of vscode.workspace.textDocuments)
      if (uri.scheme === REVIEW_SCHEME) this.changed.fire(uri);
  }, 200);

  constructor(private readonly boards: Boards) {
    this.listeners = vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(REVIEW_SCHEME, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: (uri) => this.load(uri),
      }),
      vscode.languages.registerCodeLensProvider(
        { scheme: REVIEW_SCHEME },
        { onDidChangeCodeLenses: this.loaded.event, provideCodeLenses: (document) => this.lenses(document) },
      ),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        // A change of language is announced as a close too.
        if (this.states.has(uri.toString())) this.dropClosed();
      }),
      boards.events.claimsChanged.event((paths) => {
        if (!paths || this.shows(({ location }) => paths.includes(location))) this.refresh();
      }),
      boards.events.cardsChanged.event((changes) => {
        if (this.shows(({ subject }) => changes.some(({ card }) => card.id === subject.whose.card)))
          this.refresh();
      }),
    );
  }

  private readonly dropClosed = coalesced(() => {
    const open = new Set(vscode.workspace.textDocuments.map(({ uri }) => uri.toString()));
    for (const key of this.states.keys()) if (!open.has(key)) this.states.delete(key);
    this.loaded.fire();
  }, 1000);

  stateOf(uri: vscode.Uri): Reviewed | undefined {
    return this.states.get(uri.toString());
  }

  async show(subject: Subject, location: string, hunk?: Hunk): Promise<void> {
    const [before, after] = [reviewUri(subject, location, "before"), reviewUri(subject, location, "after")];
    await vscode.commands.executeCommand(
      "vscode.diff",
      before,
      after,
      `${path.basename(location)} (${subjectName(subject)})`,
      {
        viewColumn: columnForDiffs(),
        selection: hunk && new vscode.Range(hunk.after.start, 0, hunk.after.start, 0),
      },
    );
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private shows(test: (state: Reviewed) => boolean): boolean {
    return [...this.states.values()].some(test);
  }

  private async load(uri: vscode.Uri): Promise<string> {
    const { folder, whose, scope, location, side }: ReviewAddress = JSON.parse(uri.query);
    const board = this.boards.withKey(folder);
    if (!board?.isReady) return this.text(this.stateOf(uri)) ?? "Connecting to Weft…";
    const subject = { board, whose, scope };
    const state: Reviewed = { subject, location, side, comments: [] };
    // A worktree that has landed or been put away goes on showing what it had.
    const last = scope.unlanded ? this.stateOf(uri)?.file : undefined;
    try {
      const { files, comments } = await this.read(subject, location);
      const card = board.cards.get(whose.card ?? 0);
      state.file = files[0] ?? (card?.worktree?.folder && !card.closing ? undefined : last);
      state.comments = comments.filter((comment) => comment.path === files[0]?.path);
      return this.text(state) ?? "No changes are left here.";
    } catch (error) {
      state.file = last;
      return this.text(state) ?? messageOf(error);
    } finally {
      this.states.set(uri.toString(), state);
      this.loaded.fire();
    }
  }

  /** In turn, and once for both sides, since a view of many files asks for them all at once. */
  private read(subject: Subject, location: string): Promise<Diff> {
    const key = reviewUri(subject, location, "after").toString();
    const known = this.waiting.get(key);
    if (known) return known;
    const reading = this.lastRead.then(() => {
      this.waiting.delete(key);
      return readChanges(subject, { path: location });
    });
    this.waiting.set(key, reading);
    this.lastRead = reading.catch(() => undefined);
    return reading;
  }

  private text(state: Reviewed | undefined): string | undefined {
    if (!state?.file?.opaque) return state?.file?.[state.side];
    const outcome = state.file.hunks.map((hunk) => hunk.diff).join("");
    return state.side === "after" ? `${outcome}It is binary, large or secret, so its text is not shown.` : "";
  }

  private lenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const { subject, location, side, file } = this.stateOf(document.uri) ?? {};
    if (!subject || side !== "after") return [];
    return (file?.hunks ?? []).flatMap((hunk) => {
      const spot: Spot = { subject, location, hunk };
      const line = Math.min(hunk.after.start, document.lineCount - 1);
      const commands: vscode.Command[] = [
        ...hunk.actions.map(({ id, title }) => ({
          title: inert(title),
          command: "weft.review.hunkAction",
          arguments: [{ spot }, id],
        })),
        { title: "Assign…", command: "weft.review.assign", arguments: [{ spot }] },
        {
          title: inert(
            dotted(hunkName(hunk), hunk.turn ? `turn ${hunk.turn}` : "", hunk.inferred && "inferred"),
          ),
          command: "",
        },
      ];
      return commands.map((command) => new vscode.CodeLens(new vscode.Range(line, 0, line, 0), command));
    });
  }
}

/** Beside a thread, so that it stays in sight. */
function columnForDiffs(): vscode.ViewColumn {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const isFree = (group: vscode.TabGroup) => !(group.activeTab?.input instanceof vscode.TabInputWebview);
  return [activeTabGroup, ...all].find(isFree)?.viewColumn ?? vscode.ViewColumn.Beside;
}
