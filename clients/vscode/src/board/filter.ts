// The board's filter. The host does the matching, since it searches the messages too.

import * as vscode from "vscode";
import { coalesced } from "../coalesce";
import { setContext } from "../messages";
import { dotted, inert } from "../shared/wording";
import type { Boards } from "./boards";
import type { Shows } from "./nodes";

interface Query {
  search?: string;
  tag?: string;
  starred?: boolean;
}

export class Filter {
  readonly changed = new vscode.EventEmitter<void>();
  private query?: Query;
  private matches = new Set<string>();

  /** Matches again, after the cards have changed. */
  readonly refresh = coalesced(async () => {
    const query = this.query;
    if (!query) return;
    const pages = await Promise.all(
      this.boards.distinct.filter((it) => it.isReady).map((it) => it.list(query)),
    );
    this.matches = new Set(pages.flatMap((page) => page.cards.map((card) => card.uid)));
    this.changed.fire();
  }, 100);

  constructor(private readonly boards: Boards) {}

  get shows(): Shows | undefined {
    return this.query && ((_, card) => this.matches.has(card.uid));
  }

  get description(): string | undefined {
    const { search, tag, starred } = this.query ?? {};
    return this.query && dotted(search && `“${search}”`, tag && `tag ${tag}`, starred && "starred");
  }

  set(query: Query): void {
    this.query = Object.values(query).some(Boolean) ? query : undefined;
    setContext("filtered", Boolean(this.query));
    if (this.query) this.refresh();
    else this.changed.fire();
  }

  /** The text filters as it is typed. The star and a tag are rows that switch on and off. */
  ask(): void {
    const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { change: Query }>();
    const cards = this.boards.distinct.flatMap((board) => [...board.cards.values()]);
    const tags = [...new Set(cards.flatMap((card) => card.tags))].sort();
    const { search, tag, starred } = this.query ?? {};
    const row = (label: string, on: boolean | undefined, change: Query) => ({
      label,
      description: on ? "on; choose to switch off" : "",
      alwaysShow: true,
      change,
    });
    picker.title = "Filter the board";
    picker.ignoreFocusOut = true;
    picker.placeholder = "Words in a title, a tag or a message";
    picker.value = search ?? "";
    const rows = [
      row("$(star-full) Starred", starred, { starred: starred ? undefined : true }),
      ...tags.map((each) =>
        row(`$(tag) ${inert(each)}`, each === tag, { tag: each === tag ? undefined : each }),
      ),
    ];
    const list = () => {
      const typed = picker.value.trim();
      picker.items = typed ? [row(`$(search) Cards with “${inert(typed)}”`, false, {}), ...rows] : rows;
    };
    list();
    picker.onDidChangeValue((text) => {
      list();
      this.set({ ...this.query, search: text.trim() || undefined });
    });
    picker.onDidAccept(() => {
      this.set({ ...this.query, ...picker.selectedItems[0]?.change });
      picker.hide();
    });
    picker.onDidHide(() => picker.dispose());
    picker.show();
  }
}
