// Reviewing. A command acts on the row or lens that ran it, else on the diff in front, else on a card.

import * as vscode from "vscode";
import type { Board, CardRef } from "../board/board";
import type { Boards } from "../board/boards";
import { runActions } from "../commands/actions";
import { pickBoard, pickCard } from "../commands/pickers";
import { ask, command, tell } from "../messages";
import type { Card, FileDiff, Hunk } from "../protocol.generated";
import { cardName, inert, plusMinus } from "../shared/wording";
import { openFile } from "../thread/files";
import type { Threads } from "../thread/threads";
import type { Changes } from "./changes";
import type { ReviewDocuments } from "./documents";
import { nearestHunk, workTreeLine } from "./lines";
import { hunkName, type Spot } from "./nodes";
import {
  locationOf,
  readChanges,
  type Scope,
  type Subject,
  scopeName,
  subjectName,
  unlandedOf,
} from "./subject";
import { undo } from "./undoing";

/** A button on an editor's title passes the editor's address, which has none of these. */
interface Target {
  board?: Board;
  card?: Card;
  spot?: Spot;
}

export function reviewCommands(
  boards: Boards,
  threads: Threads,
  changes: Changes,
  documents: ReviewDocuments,
): vscode.Disposable {
  const inFront = () => {
    const editor = vscode.window.activeTextEditor;
    const state = editor && documents.stateOf(editor.document.uri);
    return state && { ...state, line: editor.selection.active.line };
  };

  const cardOf = async (target?: Target): Promise<CardRef | undefined> => {
    if (target?.board && target.card) return { board: target.board, card: target.card };
    const { board, whose } = inFront()?.subject ?? {};
    if (board && whose?.card) return { board, card: await board.request("weft/card", { card: whose.card }) };
    return threads.active ?? pickCard(boards.distinct, "Which card?");
  };

  const onCard = (name: string, run: (ref: CardRef) => unknown) =>
    command(`weft.review.${name}`, async (target?: Target) => {
      const ref = await cardOf(target);
      if (ref) await run(ref);
    });

  const onHunk = (name: string, run: (subject: Subject, hunk: Hunk, id?: string) => Promise<void>) =>
    command(`weft.review.${name}`, async (target?: Target, id?: string) => {
      const front = inFront();
      const subject = target?.spot?.subject ?? front?.subject;
      const hunk =
        target?.spot?.hunk ?? (front && nearestHunk(front.file?.hunks ?? [], front.side, front.line));
      if (!subject || !hunk) throw new Error("Put the cursor on a change in one of Weft's diffs first.");
      await run(subject, hunk, id);
      documents.refresh();
    });

  const open = async ({ subject, location, hunk }: Spot, asksForFile = true) => {
    const { files } = await readChanges(subject, { look: !scopeName(subject.scope) });
    if (!files.length) return void tell(`There are no changes to review in ${subjectName(subject)}.`);
    const file = location
      ? files.find((it) => locationOf(it) === location)
      : asksForFile
        ? await pickFile(files)
        : sorted(files)[0];
    if (file) await documents.show(subject, locationOf(file), hunk ?? file.hunks[0]);
  };

  const openCard = (board: Board, card: number | undefined) =>
    card === undefined
      ? void tell("No more cards have changes to review.")
      : open({ subject: { board, whose: { card }, scope: {} } }, false);

  const next = async () => {
    const front = inFront();
    if (!front) throw new Error("Open one of Weft's diffs first.");
    const { subject, location, side, line } = front;
    const hunk = front.file?.hunks.find((each) => each[side].start > line);
    if (hunk) return documents.show(subject, location, hunk);
    const file = sorted((await readChanges(subject)).files).find((each) => locationOf(each) > location);
    if (file) return documents.show(subject, locationOf(file), file.hunks[0]);
    const { order } = await subject.board.request("weft/pile", {});
    await openCard(subject.board, order[order.indexOf(subject.whose.card ?? 0) + 1]);
  };

  return vscode.Disposable.from(
    command("weft.review.open", async (target?: Target) => {
      if (target?.spot) return open(target.spot, !target.spot.subject.whose.card);
      const ref = await cardOf(target);
      if (!ref) return;
      if (!ref.card.changes && ref.card.worktree?.unlanded) return open({ subject: unlandedOf(ref) }, false);
      changes.setScope(ref, {});
      await open({ subject: changes.subjectOf(ref) }, false);
    }),
    command("weft.review.openFile", async () => {
      const front = inFront();
      if (!front) throw new Error("Open one of Weft's diffs first.");
      const line = workTreeLine(front.file?.hunks ?? [], front.side, front.line);
      await openFile("/", { path: front.location, line }, vscode.ViewColumn.Active);
    }),
    command("weft.review.all", async (target?: Target) => {
      const board = target?.board ?? (await pickBoard(boards, boards.distinct));
      if (board) await openCard(board, (await board.request("weft/pile", {})).order[0]);
    }),
    command("weft.review.next", next),
    onCard("scope", async (ref) => {
      const scope = await pickScope(ref);
      if (!scope) return;
      changes.setScope(ref, scope);
      await open({ subject: changes.subjectOf(ref) }, false);
    }),
    onCard("send", send),
    onCard("commit", (ref) => threads.open(ref).post({ type: "commit" })),
    onCard("undo", undo),
    onHunk("hunkAction", act),
    ...["keep", "reopen", "reject"].map((id) => onHunk(id, (subject, hunk) => act(subject, hunk, id))),
    onHunk("assign", assign),
  );
}

function sorted(files: FileDiff[]): FileDiff[] {
  return files.toSorted((one, other) => (locationOf(one) < locationOf(other) ? -1 : 1));
}

async function pickFile(files: FileDiff[]): Promise<FileDiff | undefined> {
  if (files.length === 1) return files[0];
  const rows = sorted(files).map((file) => ({ label: inert(file.path), description: plusMinus(file), file }));
  return (await vscode.window.showQuickPick(rows, { placeHolder: "Which file?" }))?.file;
}

async function pickScope({ board, card }: CardRef): Promise<Scope | undefined> {
  const { turns } = await board.request("weft/diff", { card: card.id });
  const rows: { label: string; scope?: Scope }[] = [
    { label: "All its changes", scope: {} },
    { label: "Since I last looked" },
    ...turns.toReversed().map((turn) => ({ label: `Turn ${turn}`, scope: { turn } })),
  ];
  const chosen = await vscode.window.showQuickPick(rows, { title: inert(`Review ${cardName(card)}`) });
  if (!chosen || chosen.scope) return chosen?.scope;
  // This look would end the news, so the diff keeps to the time of the one before.
  const { since, files } = await board.request("weft/diff", { card: card.id, unseen: true, look: true });
  return files.length ? { since } : void tell(`Nothing of #${card.id} has changed since you last looked.`);
}

async function act({ board, whose }: Subject, hunk: Hunk, id?: string): Promise<void> {
  if (!whose.card)
    throw new Error("Only a card's changes can be kept or rejected. Assign this one to a card first.");
  const action = hunk.actions.find((offered) => offered.id === id);
  if (!action) return;
  if (action.method !== "weft/reject") return runActions([{ board, action }]);
  const reason = await ask({
    title: inert(`Reject the change to ${hunkName(hunk)}`),
    placeHolder: "Tell the agent why, if you like",
  });
  if (reason === undefined) return;
  await runActions([
    { board, action: { ...action, params: { ...action.params, reason: reason || undefined } } },
  ]);
}

async function assign({ board, whose }: Subject, hunk: Hunk): Promise<void> {
  const cards = [...board.cards.values()]
    .filter(({ id, archived }) => id !== whose.card && !archived)
    .reverse();
  const rows = [
    ...(whose.author === "person" ? [] : [{ label: "Me", to: "person" }]),
    ...cards.map((card) => ({ label: inert(cardName(card)), to: String(card.id) })),
  ];
  const chosen = await vscode.window.showQuickPick(rows, {
    title: inert(`Who made the change to ${hunkName(hunk)}?`),
  });
  if (chosen) await board.request("weft/assign", { ...whose, hunk: hunk.id, to: chosen.to });
}

async function send({ board, card }: CardRef): Promise<void> {
  const count = card.comments ?? 0;
  const text = await ask({
    title: `Send ${count} ${count === 1 ? "comment" : "comments"} to #${card.id}`,
    placeHolder: "Anything to say above them",
  });
  if (text !== undefined) await board.request("weft/sendReview", { card: card.id, text });
}
