// Telling the name of a file from other text.

export interface Place {
  path: string;
  line?: number;
}

// `cart.total` has the shape of a file's name, so one with no folder counts only with one of these endings.
const ENDINGS =
  "py|pyi|ipynb|ts|tsx|js|jsx|mjs|json|md|txt|toml|yaml|yml|rs|go|java|kt|c|h|cc|cpp|hpp|cs|rb|php|lua|sh|css|html|sql|swift|vue";
const NAME = String.raw`[\p{L}\p{N}_.@+~-]`;
const LINE = String.raw`(?:(?::|#L)(\d+)(?:[:-]L?\d+)?)?`;
const PATH = new RegExp(
  String.raw`^@?((?:/?(?:${NAME}+/)+${NAME}*\.\p{L}\w*)|${NAME}+\.(?:${ENDINGS}))${LINE}$`,
  "u",
);
const WORD = /[\p{L}\p{N}_.@+~/:#-]+/gu;
const LONGEST = 400;

/** Each place that the text names, with where it stands. */
export function findPlaces(text: string): { start: number; end: number; place: Place }[] {
  return [...text.matchAll(WORD)].flatMap(({ 0: whole, index: start }) => {
    if (whole.length > LONGEST) return [];
    const word = whole.replace(/[.:]+$/, "");
    const [, path, line] = PATH.exec(word) ?? [];
    return path
      ? [{ start, end: start + word.length, place: { path, line: line ? Number(line) : undefined } }]
      : [];
  });
}

/** The file that a Markdown link points at, if it points at one. */
export function placeOfLink(target: string): Place | undefined {
  const [, path, line] = new RegExp(`^(?:file://)?([^:#?]+)${LINE}(?:#.*)?$`).exec(target) ?? [];
  if (!path || path.startsWith("//")) return undefined;
  return { path: decode(path), line: line ? Number(line) : undefined };
}

function decode(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
