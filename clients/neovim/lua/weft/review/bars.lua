-- What a review says of itself, in its windows' bars.

local highlights = require("weft.highlights")
local text = require("weft.text")

local M = {}

---@param review weft.Review
---@return string name, string? scope
function M.titles(review)
  local subject, card = review.subject, review.repository.cards[review.subject.card]
  return card and text.card(card) or subject.name or "#" .. subject.card,
    subject.turn and "in turn " .. subject.turn
      or subject.unseen and "since you last looked"
      or subject.unlanded and "not yet landed"
      or nil
end

---@param review weft.Review
---@param diff weft.Diff
function M.draw(review, diff)
  local subject, file, queue = review.subject, review.file, review.queue
  local card, kept, hunks = review.repository.cards[subject.card], 0, 0
  for _, entry in ipairs(review.entries) do
    hunks, kept = hunks + (entry.hunk and 1 or 0), kept + (entry.hunk and entry.hunk.kept and 1 or 0)
  end
  local name, scope = M.titles(review)
  local place = #queue > 0 and ("%d of %d"):format(vim.fn.index(queue, subject.card) + 1, #queue)
  local warning = card and (card.closing or (card.trouble or diff.tangles[1] or {}).text)
  review.sides:set_bar("before", {
    { " " .. text.shorten(name, 40), highlights.holder(subject.card or subject.author or "") },
    { card and card.attempts and "  " .. (card.model or "default") or "" },
    { (place and "  " .. place or "") .. (scope and "  " .. scope or ""), "WeftMuted" },
    { warning and "  " .. warning or "", "WeftPrompt" },
  })
  review.sides:set_bar("after", {
    { file and " " .. file.path or "" },
    { file and file.status ~= "changed" and (" (%s)"):format(file.status) or "", "WeftPrompt" },
    {
      card and hunks > 0 and ("  %d of %d kept"):format(kept, hunks) or "",
      kept == hunks and "WeftReview" or "WeftMuted",
    },
    {
      diff.comments[1] and ("  %s: S sends"):format(text.count(#diff.comments, "comment")) or "",
      "WeftPrompt",
    },
    { "  g? for keys", "WeftMuted" },
  })
end

return M
