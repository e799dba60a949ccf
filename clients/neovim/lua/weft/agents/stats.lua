-- The buffer of spend and tokens, by day, model and card.

local Block = require("weft.block")
local Canvas = require("weft.canvas")
local keys = require("weft.keys")
local requests = require("weft.protocol_generated").requests
local text = require("weft.text")

local BAR_CELLS = 20
local NAME_WIDTH = 30

---@class weft.StatsView: weft.View
---@field canvas weft.Canvas
---@field params table
---@field package repository weft.Repository
---@field package block weft.Block
local Stats = {}
Stats.__index = Stats

---@param spend weft.Spend
---@return integer
local function tokens(spend)
  return spend.usage.inputTokens + spend.usage.outputTokens
end

---@param stats weft.Stats
---@return weft.Block
local function block_of(stats)
  local block, rows, targets = Block.new("stats"), {}, {}
  -- Bars of dollars would draw a model of unknown price as free.
  local by_tokens = (stats.total.usage.unpricedTokens or 0) > 0 or stats.total.usage.costUsd == 0
  local function size(spend)
    return by_tokens and tokens(spend) or spend.usage.costUsd
  end
  local budget = stats.dailyBudget and (" of $%.2f"):format(stats.dailyBudget) or ""
  block:add({ { ("%s in %s"):format(stats.total.cost, text.count(#stats.days, "day")), "WeftTitle" } })
  block:add({ { ("Today, in all your repositories: %s%s"):format(stats.today.cost, budget), "WeftMuted" } })
  for _, section in ipairs({ { "Day", stats.days }, { "Model", stats.models }, { "Card", stats.cards } }) do
    local largest, header = 0, #rows + 2
    for _, spend in ipairs(section[2]) do
      largest = math.max(largest, size(spend))
    end
    for _, spend in ipairs(section[2]) do
      local is_used = tokens(spend) > 0 or spend.usage.costUsd > 0
      if is_used and not rows[header] then
        vim.list_extend(
          rows,
          { {}, { { section[1], "WeftTitle" }, { "cost", "WeftMuted" }, { "tokens", "WeftMuted" } } }
        )
      end
      if rows[header] then
        local name = spend.card
          and ("#%d %s%s"):format(spend.card, spend.deleted and "(deleted) " or "", spend.name)
        table.insert(rows, {
          { text.shorten(name or spend.name, NAME_WIDTH) },
          { is_used and spend.cost or "-" },
          { is_used and tostring(tokens(spend)) or "-" },
          { ("█"):rep(largest > 0 and math.ceil(size(spend) / largest * BAR_CELLS) or 0), "WeftRunning" },
        })
        targets[#rows] = { card = not spend.deleted and spend.card or nil }
      end
    end
  end
  block:add_table(rows, targets)
  if #rows > 0 then
    block:add({})
    block:add({ { by_tokens and "The bars show tokens." or "The bars show cost.", "WeftMuted" } })
  end
  return block
end

---@param repository weft.Repository
---@param buffer integer
---@return weft.StatsView
function Stats.new(repository, buffer)
  local self = setmetatable({ repository = repository, params = {}, block = Block.new("stats") }, Stats)
  self.canvas = Canvas.new(buffer, {
    blocks = function()
      return { self.block }
    end,
    winbar = function()
      return { { " Spend" }, { self.params.everywhere and " in all your repositories" or "" } }
    end,
  })
  keys.set(buffer, { { "<CR>", "Open the card", "open" } })
  vim.bo[buffer].filetype = "weft-board"
  return self
end

function Stats:close()
  self.canvas:close()
end

function Stats:connected()
  self.repository:call(requests.stats, self.params, function(stats)
    self.block = block_of(stats)
    self.canvas:invalidate()
  end)
end

---It is a snapshot, which `:Weft stats` takes again.
function Stats.board_changed() end

return Stats
