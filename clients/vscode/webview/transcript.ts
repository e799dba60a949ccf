// The part of a thread that has been loaded, put together from pages and pushes, and folded into rows.

import type { Item, ThreadChanged, ThreadPage } from "../src/protocol.generated";

const ASKING_TOOLS = ["AskUserQuestion", "ExitPlanMode"];

/** An item, with what its subagent did. */
export interface Entry {
  item: Item;
  children: Row[];
}

/** One entry, or a run of tool calls and thoughts. */
export interface Row {
  key: number;
  entries: [Entry, ...Entry[]];
}

export class Transcript {
  /** The cursor of the next older page. */
  older?: string;
  isLoaded = false;
  private readonly items = new Map<number, Item>();
  private readonly pushed = new Set<number>();
  private oldestPaged = 0;
  private folded?: Row[];

  addPage(page: Pick<ThreadPage, "items" | "next">): void {
    for (const item of page.items) if (!this.pushed.has(item.id)) this.items.set(item.id, item);
    this.older = page.next;
    this.oldestPaged = page.next ? (page.items[0]?.id ?? 0) : 0;
    this.isLoaded = true;
    this.folded = undefined;
  }

  apply({ items, deltas }: ThreadChanged): void {
    for (const item of items) {
      this.items.set(item.id, item);
      this.pushed.add(item.id);
    }
    for (const delta of deltas) {
      // A page may already hold the delta's text, so only a pushed item grows.
      const item = this.pushed.has(delta.item) && this.items.get(delta.item);
      if (item) this.items.set(item.id, { ...item, text: item.text + delta.text });
    }
    this.folded = undefined;
  }

  get rows(): Row[] {
    this.folded ??= this.isLoaded ? this.fold() : [];
    return this.folded;
  }

  private fold(): Row[] {
    const top: Row[] = [];
    const entries = new Map<number, Entry>();
    // A change to an item older than the pages would leave a gap, so it waits for its page.
    const shown = [...this.items.values()].filter((item) => item.id >= this.oldestPaged && isDrawn(item));
    for (const item of shown.sort((one, other) => one.id - other.id)) {
      const entry: Entry = { item, children: [] };
      const rows = entries.get(item.parent ?? 0)?.children ?? top;
      const last = rows.at(-1);
      entries.set(item.id, entry);
      if (last && isStep(item) && isStep(last.entries[0].item)) last.entries.push(entry);
      else rows.push({ key: item.id, entries: [entry] });
    }
    return top;
  }
}

export function isSameRow(one: Row, other: Row): boolean {
  const same = <T>(these: T[], those: T[], test: (a: T, b: T) => boolean) =>
    these.length === those.length && these.every((each, index) => test(each, those[index] as T));
  return same(
    one.entries,
    other.entries,
    (a, b) => a.item === b.item && same(a.children, b.children, isSameRow),
  );
}

/** Edits and pictures are what a reader looks for, so they never fold away. */
function isStep(item: Item): boolean {
  return item.kind === "thinking" || (item.kind === "tool" && !item.call?.diff && !item.images?.length);
}

/** Open prompts and the latest to-do list are drawn from the card. A call that only asks has its prompt. */
function isDrawn(item: Item): boolean {
  if (item.call) return !ASKING_TOOLS.includes(item.call.name);
  return item.kind !== "todos" && (item.kind !== "prompt" || item.answer !== undefined);
}
