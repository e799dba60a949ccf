// The tables of the page on spend.

import type { Stats } from "../protocol.generated";
import { dollars, dotted } from "../shared/wording";

type Share = Stats["total"];

export function statsBody(here: Stats, everywhere: Stats): string {
  const { total, today, dailyBudget, days, models, cards } = here;
  const budget = dailyBudget ? ` of ${dollars(dailyBudget)}` : "";
  return [
    `<h1>${escaped(total.cost)} in ${days.length} days</h1>`,
    `<p>Today, in all your repositories: ${escaped(today.cost)}${budget}.</p>`,
    table("By day", days),
    table("By model", models),
    table("By card", cards),
    table("All your repositories, by model", everywhere.models),
  ].join("\n");
}

/** The bars show cost, or tokens while any price is unknown. */
function table(title: string, shares: Share[]): string {
  const isPriced = shares.every(({ cost }) => !cost.includes("unknown"));
  const tokens = ({ usage }: Share) => usage.inputTokens + usage.outputTokens;
  const size = (share: Share) => (isPriced ? share.usage.costUsd : tokens(share));
  const most = Math.max(...shares.map(size), Number.MIN_VALUE);
  const rows = shares.map((share) => {
    const name = dotted(share.card ? `#${share.card} ${share.name}` : share.name, share.deleted && "deleted");
    const bar = `<progress aria-hidden="true" value="${size(share) / most}"></progress>`;
    const cells = tokens(share)
      ? [bar, escaped(share.cost), `${tokens(share).toLocaleString()} tokens`]
      : ["", "–", ""];
    return `<tr><th scope="row">${escaped(name)}</th><td>${cells.join("</td><td>")}</td></tr>`;
  });
  return rows.length ? `<h2>${title}</h2><table aria-label="${title}">${rows.join("")}</table>` : "";
}

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
