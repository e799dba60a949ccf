// What the page shows of the card itself: its header, what it is doing, and what it has lined up.

import type { Action, Card } from "../src/protocol.generated";
import { ON_PULL_REQUEST } from "../src/shared/github";
import {
  agent,
  cardColour,
  cost,
  dotted,
  heldLine,
  holderName,
  ON_HELD,
  origins,
  standing,
} from "../src/shared/wording";
import { call } from "./extension";
import { Source } from "./github";
import { Code, Fold, Icon, IconButton, Sentence } from "./parts";

const ON_TROUBLE = ["send-trouble", "done-tangled", "close"];
const IN_THE_MENU = [
  "archive",
  "delete",
  "redo",
  "isolate",
  "terminal",
  "run-now",
  ...ON_TROUBLE,
  ...ON_HELD,
  ...ON_PULL_REQUEST,
];
const TODO_ICONS: Record<string, string> = { done: "pass-filled", active: "arrow-circle-right" };

export function Header({ card }: { card: Card }) {
  const { text, icon, tone } = standing(card);
  const actions = card.actions.filter(
    // An attempt is kept first, and landed after.
    ({ id, method }) =>
      method !== "weft/answer" && !IN_THE_MENU.includes(id) && !(card.attempts && id === "done"),
  );
  return (
    <header class={`holder${cardColour(card)}`}>
      <div class="titles">
        <h1 title={card.title}>
          {card.copilot ? <Icon name="hubot" /> : <span class="id">#{card.id}</span>} {card.title}
        </h1>
        <div class="facts">
          <span class={tone} role="status">
            <Icon name={icon} /> {text}
          </span>
          <Source card={card} />
          <span class="summary">
            {dotted(card.stage, ...origins(card), agent(card), cost(card), card.tags.join(", "))}
          </span>
        </div>
      </div>
      <Buttons actions={actions} />
      {card.copilot && (
        <IconButton icon="clear-all" label="New conversation" onClick={() => call("startAfresh")} />
      )}
      <IconButton icon="ellipsis" label="More actions" onClick={() => call("showActions")} />
    </header>
  );
}

/** Stands where the next row will appear. A prompt speaks for itself. */
export function Activity({ card }: { card: Card }) {
  if (card.pending.length) return null;
  const blocked = card.blocks?.map(holderName).join(", ");
  return (
    <>
      {card.trouble && (
        <div class="problem trouble" role="alert">
          <Sentence text={card.trouble.text} />
          {card.trouble.output && <Code text={card.trouble.output} />}
          <div class="choices">
            <Buttons actions={card.actions.filter(({ id }) => ON_TROUBLE.includes(id))} />
          </div>
        </div>
      )}
      {card.warning && (
        <div class="note">
          <Icon name="warning" /> <Sentence text={card.warning} />
        </div>
      )}
      {card.elsewhere && (
        <div class="note">
          <Icon name="terminal" /> <Sentence text={card.elsewhere.text} />
        </div>
      )}
      {blocked && (
        <div class="note">
          <Icon name="lock" /> <span>Waiting for this card: {blocked}</span>
        </div>
      )}
      {card.waiting ? (
        <div class="note waiting">
          <Icon name={card.waiting.blocked ? "circle-slash" : "watch"} />
          <Sentence text={card.waiting.text ?? standing(card).text} />
          <Buttons
            actions={card.actions.filter(({ id, method }) => method === "weft/answer" || id === "run-now")}
          />
          <button type="button" onClick={() => call("explain")}>
            Explain
          </button>
        </div>
      ) : card.state === "working" || card.closing ? (
        <div class="note">
          <Icon name="loading~spin" /> {card.closing ?? "Working"}…
        </div>
      ) : (
        card.remaining && (
          <div class="note">
            <Icon name="milestone" /> <span>Left to do: {card.remaining}</span>
          </div>
        )
      )}
    </>
  );
}

/** Stays in sight whatever the card is doing. */
export function Unconfined({ card: { sandbox } }: { card: Card }) {
  if (sandbox?.confined !== false) return null;
  return (
    <div class="note problem" role="alert">
      <Icon name="unlock" /> <Sentence text={sandbox.text} />
    </div>
  );
}

export function Held({ card }: { card: Card }) {
  if (!card.held) return null;
  return (
    <div class="note waiting held">
      <Icon name="mail" /> <span class="plain">{heldLine(card)}</span>
      <div class="choices">
        <Buttons actions={card.actions.filter(({ id }) => ON_HELD.includes(id))} />
      </div>
    </div>
  );
}

export function LinedUp({ card: { todos = [], tasks = [], queued = [] } }: { card: Card }) {
  const done = todos.filter(({ status }) => status === "done").length;
  const summary = (
    <>
      <Icon name="checklist" />
      <span class="summary">
        {dotted(`${done} of ${todos.length} done`, todos.find(({ status }) => status === "active")?.text)}
      </span>
    </>
  );
  return (
    <div class="lined-up">
      {todos.length > 0 && (
        <Fold class="step" summary={summary}>
          {() =>
            todos.map(({ text, status }, index) => (
              <div key={index} class="note">
                <Icon name={TODO_ICONS[status] ?? "circle-large-outline"} label={status} /> {text}
              </div>
            ))
          }
        </Fold>
      )}
      {tasks.map(({ id, title }) => (
        <div key={id} class="note">
          <Icon name="loading~spin" /> <span class="summary">{title}</span>
          <IconButton icon="debug-stop" label={`Stop ${title}`} onClick={() => call("stopTask", id)} />
        </div>
      ))}
      {queued.map((text, index) => (
        <div key={index} class="note">
          <Icon name="history" /> <span class="summary">Queued: {text}</span>
        </div>
      ))}
    </div>
  );
}

function Buttons({ actions }: { actions: Action[] }) {
  return (
    <>
      {actions.map((action) => (
        <button key={JSON.stringify(action)} type="button" onClick={() => call("act", action)}>
          {action.title}
        </button>
      ))}
    </>
  );
}
