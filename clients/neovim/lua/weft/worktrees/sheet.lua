-- Two live buffers: the matrix of trial merges, and one prompt's attempts side by side.

local Block = require("weft.block")
local Canvas = require("weft.canvas")
local card_lines = require("weft.card_lines")
local highlights = require("weft.highlights")
local keys = require("weft.keys")
local lines = require("weft.worktrees.lines")
local requests = require("weft.protocol_generated").requests
local text = require("weft.text")

local OUTPUT_LINES = 20

---@class weft.Sheet: weft.View
---@field canvas weft.Canvas
---@field package repository weft.Repository
---@field package attempt? integer One of the attempts; nil for the matrix.
---@field package order? integer[]
---@field package problem? string
---@field package asking? boolean
---@field package asked_about? table What the landing order was last asked for.
local Sheet = {}
Sheet.__index = Sheet

---@param repository weft.Repository
---@param buffer integer
---@param attempt? integer
---@return weft.Sheet
function Sheet.new(repository, buffer, attempt)
  local self = setmetatable({ repository = repository, attempt = attempt }, Sheet)
  self.canvas = Canvas.new(buffer, {
    blocks = function()
      local block = Block.new("sheet")
      if not repository.loaded then
        block:add_text(repository.connection.problem or "Connecting…", "WeftMuted")
      elseif attempt then
        self:add_attempts(block)
      else
        self:add_convergence(block)
      end
      return { block }
    end,
    winbar = function()
      return {
        { attempt and " Attempts" or " Trial merges" },
        { "  d reads a card's changes; g? for keys", "WeftMuted" },
      }
    end,
  })
  keys.set(buffer, self:keys(), keys.FOR_A_CARD)
  vim.bo[buffer].filetype = "weft-board"
  return self
end

function Sheet:close()
  self.canvas:close()
end

function Sheet:connected()
  self.asked_about = nil
  self.canvas:invalidate()
end

function Sheet:board_changed()
  self.canvas:invalidate()
end

---@param repository weft.Repository
---@param folder string
---@param conflict weft.Conflict
local function open_conflict(repository, folder, conflict)
  local path = vim.fs.joinpath(folder, conflict.path)
  local symbols = { { path = path, symbol = conflict.symbols[1] or "*" } }
  repository:call("_weft/locate", { symbols = symbols }, function(positions)
    require("weft.windows").file(path, positions[1].line + 1)
  end)
end

---Whatever keeps a card from landing, below its name.
---@param block weft.Block
---@param card weft.Card
---@param always? boolean
local function add_details(block, card, always)
  local worktree = card.worktree or {}
  local trial = worktree.convergence or { state = "clean", conflicts = {} }
  local why = card.closing
    or worktree.notice
    or card.trouble and card.trouble.text
    or trial.state ~= "clean" and trial.text
  if not (why or always) then
    return
  end
  block.anchor, block.target = "card " .. card.id, { card = card.id }
  block:add({})
  block:add({ { text.card(card), highlights.holder(card.id) } })
  if why then
    block:add({ { "  " .. text.one_line(why), card.closing and "WeftRunning" or "WeftProblem" } })
  end
  for _, conflict in ipairs(worktree.folder and trial.conflicts or {}) do
    local rival = conflict.card and "#" .. conflict.card or worktree.base
    block:add_choice(("Open %s (%s)"):format(conflict.path, rival), function(repository)
      open_conflict(repository, worktree.folder, conflict)
    end)
  end
  local output = trial.output and text.lines(text.without_colours(trial.output)) or {}
  for index = math.max(#output - OUTPUT_LINES + 1, 1), #output do
    block:add({ { "    " .. output[index], "WeftMuted" } })
  end
end

---@package
---@param block weft.Block
function Sheet:add_convergence(block)
  local cards = vim.tbl_filter(function(card)
    return card.worktree ~= nil and card.worktree.folder ~= nil
  end, vim.tbl_values(self.repository.cards))
  table.sort(cards, function(one, other)
    return one.id < other.id
  end)
  if #cards == 0 then
    return block:add_text("No card has a worktree. :Weft start --worktree makes one.", "WeftMuted")
  end
  self:ask_for_order(cards)
  lines.add_matrix(block, cards)
  block.anchor = "order"
  block:add({})
  if self.problem or not self.order then
    block:add_text(self.problem or "Merging…", self.problem and "WeftProblem" or "WeftMuted")
  elseif #self.order > 0 then
    block:add({ { "Landing order: ", "WeftMuted" }, { "#" .. table.concat(self.order, ", #") } })
    block:add_choice("Land all that have finished", function(repository)
      require("weft.worktrees.commands").land(repository, { all = true })
    end)
  end
  for _, card in ipairs(cards) do
    add_details(block, card)
  end
end

---The cards bring their trial merges along. Only the order has to be asked for.
---@package
---@param cards weft.Card[]
function Sheet:ask_for_order(cards)
  local about = vim.tbl_map(function(card)
    local trial = card.worktree.convergence
    return {
      card.id,
      card.column,
      card.worktree.unlanded ~= nil,
      trial and trial.state,
      trial and trial.conflicts,
    }
  end, cards)
  if self.asking or vim.deep_equal(about, self.asked_about) then
    return
  end
  self.asking, self.asked_about = true, about
  self.repository.connection:request(requests.converge, {}, function(problem, converged)
    self.asking, self.problem, self.order = false, problem, converged and converged.order
    self.canvas:invalidate()
  end)
end

---@package
---@param block weft.Block
function Sheet:add_attempts(block)
  local known, cards = self.repository.cards, {}
  for _, id in ipairs((known[self.attempt] or {}).attempts or {}) do
    cards[#cards + 1] = known[id]
  end
  if #cards == 0 then
    return block:add_text(("#%d has no fellow attempts now."):format(self.attempt), "WeftMuted")
  end
  lines.add_attempts(block, cards)
  for _, card in ipairs(cards) do
    add_details(block, card, true)
    block:add_choice("Read its changes", function(repository)
      require("weft.review").show(repository, { card = card.id, unlanded = true }, card.attempts)
    end)
    for _, action in ipairs(card.actions) do
      if action.id == "pick" then
        card_lines.add_action(block, action, "  ")
      end
    end
  end
end

---@package
---@return weft.Key[]
function Sheet:keys()
  local function press()
    local target = self.canvas:target()
    if target.press then
      target.press(self.repository)
    elseif target.card then
      require("weft.windows").thread(self.repository, target.card)
    end
  end
  return {
    { "<CR>", "Open the card, or press the choice", press },
    { "<Tab>", "Next choice", self.canvas:jumping(1) },
    { "<S-Tab>", "Previous choice", self.canvas:jumping(-1) },
  }
end

return Sheet
