-- What is said of worktrees: on a card, in the matrix of trial merges, and of attempts side by side.

local highlights = require("weft.highlights")
local text = require("weft.text")

local M = {}

local TITLE_WIDTH = 30
local STATES = {
  clean = { "✓ ", "WeftReview" },
  conflicts = { "✗ ", "WeftProblem" },
  failing = { "✗ ", "WeftProblem" },
}
local CHECKS =
  { passed = { "passes", "WeftReview" }, failed = { "fails", "WeftProblem" }, due = { "due", "WeftMuted" } }
local NOTHING = { "-", "WeftMuted" }

---@param block weft.Block
---@param card weft.Card
---@param indent string
function M.add_standing(block, card, indent)
  local worktree = card.worktree
  if not worktree or (worktree.state == "removed" and not worktree.saved) then
    return
  end
  local function add(line, group)
    block:add({ { indent .. text.one_line(line), group } })
  end
  add(("%s → %s"):format(worktree.branch, worktree.base), "WeftMuted")
  local trial = worktree.convergence
  if worktree.notice then
    add(worktree.notice, "WeftPrompt")
  elseif worktree.saved then
    add("Its unlanded work is in " .. worktree.saved, "WeftPrompt")
  elseif trial and worktree.unlanded then
    local look = STATES[trial.state] or { "", "WeftMuted" }
    add(look[1] .. trial.text, look[2])
  end
  if card.attempts then
    block:add({ { ("%s» Compare the %d attempts"):format(indent, #card.attempts), "WeftChoice" } }, {
      press = function(repository)
        require("weft.windows").sheet(repository, "attempts-" .. card.attempts[1])
      end,
    })
  end
end

---@param card weft.Card
---@param other? integer Nil for its base.
---@return weft.Chunk
local function merges(card, other)
  local trial = card.worktree and card.worktree.convergence
  if not trial or other == card.id or vim.list_contains(card.attempts or {}, other) then
    return NOTHING
  end
  local fights = (trial.state == "conflicts" and #trial.conflicts == 0)
    or vim.iter(trial.conflicts):any(function(conflict)
      return conflict.card == other
    end)
  return fights and { "✗", "WeftProblem" } or { "✓", "WeftReview" }
end

---@param card weft.Card
---@return weft.Chunk[]
local function check_and_changes(card)
  local worktree = card.worktree or {}
  return {
    CHECKS[(worktree.convergence or {}).check] or NOTHING,
    worktree.unlanded and { text.tally(worktree.unlanded) } or NOTHING,
  }
end

---@param block weft.Block
---@param header string[]
---@param cards weft.Card[]
---@param cells_of fun(card: weft.Card): weft.Chunk[]
local function add_table(block, header, cards, cells_of)
  local rows, targets = { {} }, {}
  for column, name in ipairs(header) do
    rows[1][column] = { name, "WeftMuted" }
  end
  for index, card in ipairs(cards) do
    rows[index + 1], targets[index + 1] = cells_of(card), { card = card.id }
  end
  block:add_table(rows, targets)
end

---@param block weft.Block
---@param cards weft.Card[]
function M.add_matrix(block, cards)
  local others = #cards > 1 and cards or {}
  local header = vim.list_extend(
    { "", "base" },
    vim.tbl_map(function(card)
      return "#" .. card.id
    end, others)
  )
  add_table(block, vim.list_extend(header, { "check", "unlanded" }), cards, function(card)
    local cells = { { text.shorten(text.card(card), TITLE_WIDTH), highlights.holder(card.id) }, merges(card) }
    for _, other in ipairs(others) do
      table.insert(cells, merges(card, other.id))
    end
    return vim.list_extend(cells, check_and_changes(card))
  end)
end

---@param block weft.Block
---@param cards weft.Card[]
function M.add_attempts(block, cards)
  add_table(block, { "", "state", "base", "check", "changes", "cost", "tokens" }, cards, function(card)
    local name = text.shorten(("#%d %s"):format(card.id, card.model or "default"), TITLE_WIDTH)
    local cells = { { name, highlights.holder(card.id) }, { card.state }, merges(card) }
    return vim.list_extend(vim.list_extend(cells, check_and_changes(card)), {
      card.cost and { card.cost } or NOTHING,
      { tostring(card.usage.inputTokens + card.usage.outputTokens) },
    })
  end)
end

return M
