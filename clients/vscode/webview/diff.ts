// Reading a unified diff into lines that know their place in the new file.

export interface DiffLine {
  kind: "added" | "removed" | "same" | "gap";
  text: string;
  /** In the new file. A removed line has that of the line which follows it. */
  line?: number;
}

const KINDS = { "+": "added", "-": "removed", " ": "same" } as const;

export function readDiff(diff: string): { path?: string; lines: DiffLine[] } {
  const lines: DiffLine[] = [];
  let path: string | undefined;
  let line: number | undefined;
  for (const text of diff.replace(/\r?\n$/, "").split(/\r?\n/)) {
    const hunk = /^@@ -\S+ \+(\d+)/.exec(text);
    const kind = KINDS[text[0] as keyof typeof KINDS];
    if (hunk) {
      if (line !== undefined) lines.push({ kind: "gap", text: "⋯" });
      line = Math.max(Number(hunk[1]), 1);
    } else if (line === undefined && /^(---|\+\+\+) /.test(text)) {
      path = /^\+\+\+ b\/(.*)/.exec(text)?.[1];
    } else if (kind && line !== undefined) {
      lines.push({ kind, text: text.slice(1), line: kind === "removed" ? line : line++ });
    } else {
      lines.push({ kind: "gap", text });
    }
  }
  return { path, lines };
}
