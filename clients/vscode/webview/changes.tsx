// A card's uncommitted changes, above the reply box: the way to review or undo them, and the commit form.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Card, Diff } from "../src/protocol.generated";
import { isInTurn, plusMinus, tally } from "../src/shared/wording";
import { call, listen, showError } from "./extension";
import { Icon } from "./parts";

export function ChangesBar({ card }: { card?: Card }) {
  const [diff, setDiff] = useState<Diff>();
  const begin = async () => setDiff((await call("diff"))?.value);
  useLayoutEffect(() => listen((event) => event.type === "commit" && begin()), []);

  if (diff) return <CommitForm diff={diff} onChange={setDiff} />;
  if (!card?.changes) return null;
  return (
    <div class="note changes">
      <Icon name="diff-multiple" />
      <span class="summary spacer">{tally(card.changes)}</span>
      <button type="button" onClick={() => call("review", "open")}>
        Review
      </button>
      <button type="button" disabled={Boolean(card.closing)} onClick={begin}>
        Commit…
      </button>
      <button type="button" disabled={isInTurn(card)} onClick={() => call("review", "undo")}>
        Undo…
      </button>
    </div>
  );
}

/** It stays open until the commit exists, so a refusal keeps the message. */
function CommitForm({ diff, onChange }: { diff: Diff; onChange(diff?: Diff): void }) {
  const { files, tangles, message: draft } = diff;
  const box = useRef<HTMLTextAreaElement>(null);
  const [message, setMessage] = useState(draft ?? "");
  const [withTangled, setWithTangled] = useState(false);
  const [withInferred, setWithInferred] = useState(true);
  const [isBusy, setBusy] = useState(false);
  const inferred = files.filter(({ hunks }) => hunks.some((hunk) => hunk.inferred)).map(({ path }) => path);
  const isReady = Boolean(message.trim()) && !isBusy;
  useLayoutEffect(() => box.current?.focus(), []);

  const commit = async () => {
    if (!isReady) return;
    setBusy(true);
    showError(undefined);
    const done = await call("commit", { message, withTangled, withoutInferred: !withInferred });
    // It may have been refused for a tangle that came about after the form opened.
    onChange(done ? undefined : ((await call("diff"))?.value ?? diff));
    setBusy(false);
  };

  return (
    <section class="commit" aria-label="Commit">
      <textarea
        ref={box}
        rows={3}
        aria-label="Commit message"
        value={message}
        onInput={(event) => setMessage(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && commit()}
      />
      <small>
        {files.flatMap((file) => (file.ignored ? [] : `${file.path} ${plusMinus(file)}`)).join(", ")}
      </small>
      {tangles.map(({ text }) => (
        <div key={text} class="note">
          <Icon name="warning" /> <span class="plain">{text}</span>
        </div>
      ))}
      {tangles.length > 0 && (
        <Check label="Commit their lines too" checked={withTangled} onChange={setWithTangled} />
      )}
      {inferred.length > 0 && (
        <Check
          label={`Include what changed in ${inferred.join(", ")} while its commands ran`}
          checked={withInferred}
          onChange={setWithInferred}
        />
      )}
      <div class="choices">
        <button type="button" class="primary" disabled={!isReady} onClick={commit}>
          {isBusy ? "Committing…" : "Commit"}
        </button>
        <button type="button" disabled={isBusy} onClick={() => onChange()}>
          Cancel
        </button>
      </div>
    </section>
  );
}

function Check({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange(checked: boolean): void;
}) {
  return (
    <label>
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />{" "}
      {label}
    </label>
  );
}
