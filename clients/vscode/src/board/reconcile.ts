// Redrawing only the rows that changed. A redraw of the whole tree would drop a click or a drag in progress.

import type { Node } from "./nodes";

/**
 * Brings `shown` up to date in place, keeping each row's identity. Returns the rows to redraw, or
 * undefined where `shown` itself gained, lost or reordered rows.
 */
export function reconcile(shown: Node[], wanted: Node[]): Node[] | undefined {
  const known = new Map(shown.map((node) => [node.item.id, node]));
  const hasSameRows =
    shown.length === wanted.length && wanted.every(({ item }, at) => item.id === shown[at]?.item.id);
  const stale: Node[] = [];
  shown.length = 0;
  for (const fresh of wanted) {
    const node = known.get(fresh.item.id);
    shown.push(node ?? fresh);
    if (!node) continue;
    const children = node.children ?? [];
    const below = reconcile(children, fresh.children ?? []);
    stale.push(...(below && look(node) === look(fresh) ? below : [node]));
    Object.assign(node, fresh, { children });
  }
  return hasSameRows ? stale : undefined;
}

function look({ item: { command: _, resourceUri, ...item } }: Node): string {
  return JSON.stringify([item, resourceUri?.toString()]);
}
