import hljs from "highlight.js/lib/common";

// Highlighting is done again as text streams, and a long listing would stall the page.
const LONGEST = 30_000;

/** Fills the element with the code, coloured if its language is known. */
export function highlightInto(element: Element, code: string, language: string | undefined): void {
  if (language && code.length <= LONGEST && hljs.getLanguage(language)) {
    // highlight.js escapes the code, and adds only spans of its own.
    element.innerHTML = hljs.highlight(code, { language, ignoreIllegals: true }).value;
  } else {
    element.textContent = code;
  }
}

export function languageOf(path: string | undefined): string | undefined {
  return path?.split(".").at(-1);
}
