// What the tree shows of uncommitted work. It is read as the tree asks for it, so a hidden board costs nothing.

import * as vscode from "vscode";
import type { Board, CardRef } from "../board/board";
import { coalesced } from "../coalesce";
import { logError } from "../messages";
import type { Card, Diff, Pile } from "../protocol.generated";
import { readChanges, type Scope, type Subject, unlandedOf } from "./subject";

export class Changes {
  readonly changed = new vscode.EventEmitter<void>();
  readonly unfolded = new Set<string>();
  private readonly scopes = new Map<string, Scope>();
  private readonly known = new Map<string, { stamp: unknown; value: unknown }>();
  private readonly wanted = new Map<string, { stamp: unknown; read: () => Promise<unknown> }>();
  private pileStamp = 0;

  /** One at a time, so that a board of many cards never floods the host. */
  private readonly load = coalesced(async () => {
    for (const [key, { stamp, read }] of [...this.wanted]) {
      this.known.set(key, { stamp, value: await read().catch(logError) });
      if (this.wanted.get(key)?.stamp === stamp) this.wanted.delete(key);
      this.changed.fire();
    }
  }, 200);

  subjectOf({ board, card }: CardRef): Subject {
    return { board, whose: { card: card.id }, scope: this.scopes.get(card.uid) ?? {} };
  }

  setScope({ card }: CardRef, scope: Scope): void {
    this.scopes.set(card.uid, scope);
    this.forget(card.uid);
  }

  /** The latest that is known. The host pushes a card anew whenever its changes or its review change. */
  diffOf(ref: CardRef): Diff | undefined {
    return this.latest(ref.card.uid, ref.card, ref.board, async () => {
      const diff = await readChanges(this.subjectOf(ref));
      // A turn that was undone must not hide the rest.
      const widens = !diff.files.length && this.scopes.delete(ref.card.uid);
      return widens ? readChanges(this.subjectOf(ref)) : diff;
    });
  }

  unlandedOf(ref: CardRef): Diff | undefined {
    return this.latest(`${ref.card.uid} unlanded`, ref.card, ref.board, () => readChanges(unlandedOf(ref)));
  }

  landingOrderOf(board: Board, cards: Card[]): number[] | undefined {
    const stamp = JSON.stringify(cards.map(({ id, worktree }) => [id, worktree?.convergence]));
    return this.latest(`${board.key} order`, stamp, board, () =>
      board.request("weft/converge", {}).then(({ order }) => order),
    );
  }

  pileOf(board: Board): Pile | undefined {
    return this.latest(board.key, this.pileStamp, board, () => board.request("weft/pile", {}));
  }

  /** Counting the pile reads the whole tree, and busy cards write many times a second. */
  readonly filesChanged = coalesced(() => {
    this.pileStamp++;
    this.changed.fire();
  }, 1000);

  /** Notes that a row has been unfolded. Until then nothing is read for it. */
  unfold(row: string): void {
    if (this.unfolded.has(row)) return;
    this.unfolded.add(row);
    this.changed.fire();
  }

  forget(uid: string): void {
    this.known.delete(uid);
    this.changed.fire();
  }

  private latest<T>(key: string, stamp: unknown, board: Board, read: () => Promise<T>): T | undefined {
    const known = this.known.get(key);
    if (board.isReady && known?.stamp !== stamp && this.wanted.get(key)?.stamp !== stamp) {
      this.wanted.set(key, { stamp, read });
      this.load();
    }
    return known?.value as T | undefined;
  }
}
