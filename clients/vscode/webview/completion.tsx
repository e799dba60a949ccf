// Completing `/command` and `@file` at the caret.

import { useEffect, useState } from "preact/hooks";
import type { Choice } from "../src/protocol.generated";
import { call } from "./extension";

export interface Completion {
  /** Each id is the text to insert. */
  choices: Choice[];
  active: number;
  accept(choice: Choice): void;
  /** Whether the key was the list's. */
  takes(event: KeyboardEvent): boolean;
}

export function useCompletion(
  beforeCaret: string,
  commands: Choice[],
  replace: (typed: string, by: string) => void,
): Completion {
  const typed = /^\/\S*$|(?<=^|\s)@\S*$/.exec(beforeCaret.slice(-300))?.[0] ?? "";
  const [files, setFiles] = useState({ typed: "", names: [] as string[] });
  const [list, setList] = useState({ typed, active: 0, dismissed: false });
  const { active, dismissed } = list.typed === typed ? list : { active: 0, dismissed: false };

  useEffect(() => {
    if (!typed.startsWith("@")) return;
    let isLatest = true;
    void call("findFiles", typed.slice(1)).then(
      (found) => isLatest && setFiles({ typed, names: found?.value ?? [] }),
    );
    return () => {
      isLatest = false;
    };
  }, [typed]);

  const choices =
    !typed || dismissed
      ? []
      : typed.startsWith("/")
        ? matching(commands, typed.slice(1))
        : files.names.map(mention);
  const accept = (choice: Choice) => replace(typed, `${choice.id} `);

  const takes = ({ key, shiftKey }: KeyboardEvent) => {
    const chosen = choices[active];
    if (!chosen || shiftKey) return false;
    const step = { ArrowDown: 1, ArrowUp: choices.length - 1 }[key];
    if (step !== undefined) setList({ typed, active: (active + step) % choices.length, dismissed });
    else if (key === "Escape") setList({ typed, active, dismissed: true });
    else if (key !== "Tab" && key !== "Enter") return false;
    // The files on show may still be those of the text before the last key.
    else if (typed.startsWith("/") || files.typed === typed) accept(chosen);
    return true;
  };
  return { choices, active, accept, takes };
}

export function CompletionList({ completion: { choices, active, accept } }: { completion: Completion }) {
  if (!choices.length) return null;
  return (
    <div class="completions" id="completions" role="listbox" aria-label="Completions">
      {choices.map((choice, index) => (
        <div
          key={choice.id}
          id={`completion-${index}`}
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          ref={(element) => {
            if (index === active) element?.scrollIntoView({ block: "nearest" });
          }}
          onMouseDown={(event) => {
            event.preventDefault();
            accept(choice);
          }}
        >
          {choice.title} <small>{choice.description}</small>
        </div>
      ))}
    </div>
  );
}

function matching(commands: Choice[], typed: string): Choice[] {
  const at = ({ id }: Choice) => id.toLowerCase().indexOf(typed.toLowerCase());
  return commands
    .filter((command) => at(command) >= 0)
    .sort((one, other) => at(one) - at(other) || one.id.localeCompare(other.id))
    .map((command) => ({ ...command, id: `/${command.id}` }));
}

function mention(file: string): Choice {
  const cut = file.lastIndexOf("/") + 1;
  return {
    id: /\s/.test(file) ? `@"${file}"` : `@${file}`,
    title: file.slice(cut),
    description: file.slice(0, cut),
  };
}
