// Reading a unified diff into lines that know their file, and their place in its new text.

export interface DiffLine {
  kind: "added" | "removed" | "same" | "gap" | "file";
  text: string;
  path?: string;
  /** In the new file. A removed line has that of the line which follows it. */
  line?: number;
}

const KINDS = { "+": "added", "-": "removed", " ": "same" } as const;

export function readDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let path: string | undefined;
  let line = 1;
  /** What the hunk has left of each text. Only this tells a header from a removed `-- comment`. */
  let left = { before: 0, after: 0 };
  for (const text of diff.replace(/\r?\n$/, "").split(/\r?\n/)) {
    const hunk = /^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))?/.exec(text);
    const kind = (left.before > 0 || left.after > 0) && KINDS[text[0] as keyof typeof KINDS];
    if (hunk) {
      if (lines.length && lines.at(-1)?.kind !== "file") lines.push({ kind: "gap", text: "⋯" });
      line = Math.max(Number(hunk[2]), 1);
      left = { before: Number(hunk[1] ?? 1), after: Number(hunk[3] ?? 1) };
    } else if (kind) {
      lines.push({ kind, text: text.slice(1), path, line: kind === "removed" ? line : line++ });
      left.before -= Number(kind !== "added");
      left.after -= Number(kind !== "removed");
    } else if (/^(---|\+\+\+) /.test(text)) {
      path = /^\S+ [ab]\/(.*)/.exec(text)?.[1] ?? path;
      if (path && text.startsWith("+")) lines.push({ kind: "file", text: path, path });
    } else {
      lines.push({ kind: "gap", text });
    }
  }
  return lines;
}
