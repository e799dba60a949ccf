// Taking a card's work back: all of it, one turn, or everything since a message.

import * as vscode from "vscode";
import type { CardRef } from "../board/board";
import { confirm, showError, tell } from "../messages";
import type { Diff, Hunk, Item, Undone } from "../protocol.generated";
import { cardName, inert } from "../shared/wording";

export async function undo(ref: CardRef): Promise<void> {
  const { board, card } = ref;
  const whole = await board.request("weft/diff", { card: card.id });
  if (!whole.files.length) throw new Error(`#${card.id} has no uncommitted changes to undo.`);
  const rows = [
    { label: "All its changes", description: "everyone else's edits stay", turn: undefined },
    ...(whole.turns.length > 1 ? whole.turns.toReversed() : []).map((turn) => ({
      label: `Turn ${turn}`,
      turn,
    })),
  ];
  const chosen = await vscode.window.showQuickPick(rows, { title: inert(`Undo ${cardName(card)}`) });
  if (!chosen) return;
  const { turn } = chosen;
  const doubt = inferredIn(
    turn ? await board.request("weft/diff", { card: card.id, turn }) : whole,
    () => true,
  );
  if (doubt && !(await confirm("Undo inferred changes too?", doubt, "Undo"))) return;
  announce(ref, await board.request("weft/undo", { cards: [card.id], turn, inferred: Boolean(doubt) }));
}

/** Whether it was done. */
export async function rewind(ref: CardRef, item: Pick<Item, "id" | "turn">): Promise<boolean> {
  const { board, card } = ref;
  const doubt = inferredIn(
    await board.request("weft/diff", { card: card.id }),
    (hunk) => (hunk.turn ?? 0) >= item.turn,
  );
  const effect =
    "The agent forgets this message and all after it, and the changes that it made since are undone.";
  if (!(await confirm("Rewind to before this message?", `${effect} ${doubt ?? ""}`, "Rewind"))) return false;
  announce(
    ref,
    await board.request("weft/rewind", { card: card.id, item: item.id, inferred: Boolean(doubt) }),
  );
  return true;
}

function inferredIn({ files }: Diff, counts: (hunk: Hunk) => boolean): string | undefined {
  const paths = files
    .filter(({ hunks }) => hunks.some((it) => it.inferred && counts(it)))
    .map(({ path }) => path);
  if (!paths.length) return undefined;
  return `The changes to ${paths.join(", ")} appeared while a command of the card's ran, so they may be someone else's.`;
}

function announce({ board, card }: CardRef, { paths, notes }: Undone): void {
  const files = paths.length > 3 ? `${paths.length} files` : paths.join(", ");
  if (!paths.length) return void (notes.length && tell(notes.join(" ")));
  void tell([`Undid the changes of #${card.id} in ${files}.`, ...notes].join(" "), "Put Back").then(
    (choice) => choice && board.request("weft/redo", { card: card.id }).catch(showError),
  );
}
