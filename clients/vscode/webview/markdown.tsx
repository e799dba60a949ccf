// Agents' Markdown. Its HTML stays text, its pictures are never fetched, and its links open only files and web pages.

import DOMPurify from "dompurify";
import { Marked, type Token } from "marked";
import { type ComponentChild, h } from "preact";
import { memo } from "preact/compat";
import { useMemo } from "preact/hooks";
import { languageOf } from "./highlight";
import { Code, FileLink, Linked } from "./parts";
import { findPlaces, placeOfLink } from "./places";

const TAGS =
  "p br hr h1 h2 h3 h4 h5 h6 strong em del code pre blockquote ul ol li a table thead tbody tr th td";
const WEB = /^(https?:\/\/|mailto:)/i;

const marked = new Marked({
  breaks: true,
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
    image(token) {
      const text = `Image: ${token.text || token.href}`;
      return this.link({ ...token, type: "link", tokens: [{ type: "text", raw: text, text }] });
    },
  },
});

/** Block by block, so that streaming redraws only the last. */
export function Markdown({ text }: { text: string }) {
  const tokens = useMemo(() => marked.lexer(text), [text]);
  return (
    <div class="markdown">
      {tokens.map((token, index) => (
        <Block key={index} token={token} />
      ))}
    </div>
  );
}

/** What the person typed, as they typed it. Only fenced code is set apart. */
export function Typed({ text }: { text: string }) {
  const tokens = useMemo(() => marked.lexer(text), [text]);
  const parts: ComponentChild[] = [];
  let prose = "";
  const endProse = () => {
    if (prose.trim()) parts.push(<p class="plain">{<Linked text={prose.replace(/^\n+|\s+$/g, "")} />}</p>);
    prose = "";
  };
  for (const token of tokens) {
    if (token.type !== "code" || token.codeBlockStyle === "indented") {
      prose += token.raw;
      continue;
    }
    const language = token.lang || languageOf(findPlaces(prose).at(-1)?.place.path);
    endProse();
    parts.push(<Code text={token.text} language={language} />);
  }
  endProse();
  return <>{parts}</>;
}

const Block = memo(
  ({ token }: { token: Token }) => {
    const clean = DOMPurify.sanitize(marked.parser([token]), {
      ALLOWED_TAGS: TAGS.split(" "),
      ALLOWED_ATTR: ["href", "class", "start", "align"],
      // Only `drawLink` reads an address, and it keeps none but the web's.
      ALLOWED_URI_REGEXP: /^(?:https?:|mailto:|file:|[^:]*(?::\d|$))/i,
      RETURN_DOM_FRAGMENT: true,
    });
    return <>{[...(clean?.childNodes ?? [])].map((node) => draw(node, true))}</>;
  },
  (before, after) => before.token.raw === after.token.raw,
);

function draw(node: Node, linking: boolean): ComponentChild {
  const text = node.textContent ?? "";
  if (!(node instanceof Element)) return linking ? <Linked text={text} /> : text;
  if (node.localName === "pre") {
    const language = node.querySelector("code")?.className.replace("language-", "");
    return <Code text={text.replace(/\n$/, "")} language={language} />;
  }
  const isLink = node.localName === "a";
  const children = [...node.childNodes].map((child) => draw(child, linking && !isLink));
  if (isLink) return drawLink(node.getAttribute("href") ?? "", children);
  return h(
    node.localName,
    { start: node.getAttribute("start"), align: node.getAttribute("align") },
    ...children,
  );
}

function drawLink(target: string, children: ComponentChild[]): ComponentChild {
  if (WEB.test(target)) {
    return (
      <a href={target} title={target}>
        {children}
      </a>
    );
  }
  const place = placeOfLink(target);
  return place ? <FileLink place={place}>{children}</FileLink> : children;
}
