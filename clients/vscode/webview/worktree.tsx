// Worktrees on the page: where a new card is to work, how a card's would land, and its fellow attempts.

import { type Card, LIMITS, type Options } from "../src/protocol.generated";
import type { Placing } from "../src/shared/bridge";
import { cardColour, cost, standing, tally } from "../src/shared/wording";
import { branchLine, CHECKS, prospect } from "../src/shared/worktrees";
import { call } from "./extension";
import { Code, Fold, Icon, IconButton, Sentence } from "./parts";

const PLACES = { shared: "Shared tree", worktree: "Own worktree", attempts: "Several attempts" };

interface PlacingProps {
  placing: Placing;
  options?: Options;
  onChange(placing: Placing): void;
}

export function PlacingForm({ placing, options, onChange }: PlacingProps) {
  if (!options?.worktree || options.worktree === "unavailable") return null;
  const place = placing.place ?? (options.worktree === "default" ? "worktree" : "shared");
  const field = (name: "branch" | "base" | "models", label: string, placeholder: string) => (
    <label>
      {label}
      <input
        placeholder={placeholder}
        value={placing[name] ?? ""}
        onInput={(event) => onChange({ ...placing, place, [name]: event.currentTarget.value })}
      />
    </label>
  );
  const pickModels = async () => {
    const models = (await call("pickModels"))?.value?.join(", ");
    if (models) onChange({ ...placing, models });
  };
  return (
    <div class="placing">
      <div role="radiogroup" aria-label="Where it works">
        {Object.entries(PLACES).map(([id, title]) => (
          <label key={id}>
            <input
              type="radio"
              name="place"
              checked={id === place}
              onChange={() => onChange({ ...placing, place: id as Placing["place"] })}
            />
            {title}
          </label>
        ))}
      </div>
      {place === "shared" && options.worktree === "suggested" && (
        <small>This tree is busy. A large task is better off in a worktree.</small>
      )}
      {place === "worktree" && field("branch", "Branch", "a new weft/… one")}
      {place === "attempts" && (
        <>
          {field("models", "Models", `2 to ${LIMITS.ATTEMPTS}, with commas between`)}
          <button type="button" onClick={pickModels}>
            Choose…
          </button>
        </>
      )}
      {place !== "shared" && field("base", "Base", "the project's, or the one checked out")}
    </div>
  );
}

export function WorktreeBar({ card: { id, worktree } }: { card: Card }) {
  if (!worktree || (worktree.state === "removed" && !worktree.saved)) return null;
  const { text, sentence, tone } = prospect(worktree);
  const output = worktree.convergence?.output;
  return (
    <section class="worktree" aria-label="Worktree">
      <div class="note">
        <Icon name="git-branch" />
        <span class={tone}>{text}</span>
        <span class="summary spacer" title={branchLine(worktree)}>
          {branchLine(worktree)}
        </span>
        {worktree.unlanded && (
          <IconButton
            icon="diff"
            label="Show all that has not landed"
            onClick={() => call("unlanded", { card: id })}
          />
        )}
        {worktree.folder && (
          <IconButton icon="empty-window" label="Open in a new window" onClick={() => call("openWorktree")} />
        )}
      </div>
      {output ? (
        <Fold class="step" summary={<Sentence text={sentence} />}>
          {() => <Code text={output} />}
        </Fold>
      ) : (
        (tone === "bad" || worktree.saved) && <Sentence text={sentence} />
      )}
    </section>
  );
}

export function Attempts({ card, others }: { card: Card; others: Card[] }) {
  const attempts = (card.attempts ?? []).flatMap((id) => [card, ...others].find((it) => it.id === id) ?? []);
  if (attempts.length < 2) return null;
  return (
    <table class="attempts" aria-label="Attempts">
      <tbody>
        {attempts.map((each) => (
          <Attempt key={each.id} attempt={each} shown={card} />
        ))}
      </tbody>
    </table>
  );
}

function Attempt({ attempt, shown }: { attempt: Card; shown: Card }) {
  const { id, model, worktree, usage } = attempt;
  const name = `#${id} ${model ?? "default"}`;
  const check = worktree?.convergence?.check;
  const { icon, text } = standing(attempt);
  return (
    <tr class={`holder${cardColour(attempt)}`}>
      <th scope="row">
        <Icon name={icon} label={text} />{" "}
        {attempt === shown ? (
          name
        ) : (
          <button type="button" class="link" onClick={() => call("openCard", id)}>
            {name}
          </button>
        )}
      </th>
      <td>
        {worktree?.unlanded ? (
          <button type="button" class="link" onClick={() => call("unlanded", { card: id })}>
            {tally(worktree.unlanded)}
          </button>
        ) : (
          "no changes"
        )}
      </td>
      <td class={check === "failed" ? "bad" : ""}>{check && CHECKS[check]}</td>
      <td title={`${(usage.inputTokens + usage.outputTokens).toLocaleString()} tokens`}>{cost(attempt)}</td>
      <td>
        {attempt !== shown && worktree?.folder && shown.worktree?.folder && (
          <IconButton
            icon="git-compare"
            label={`Compare #${id} with #${shown.id}`}
            onClick={() => call("unlanded", { card: shown.id, against: id })}
          />
        )}
      </td>
    </tr>
  );
}
