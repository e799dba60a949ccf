-- The board's buffer.

local Canvas = require("weft.canvas")
local keys = require("weft.keys")
local lines = require("weft.board.lines")
local protocol = require("weft.protocol_generated")
local query = require("weft.board.query")

local AGES_MS = 30000

---@class weft.Board: weft.View
---@field canvas weft.Canvas
---@field package repository weft.Repository
---@field package filter string
---@field package matches? weft.Card[]
---@field package searching? "once"|"again"
---@field package clock uv.uv_timer_t
local Board = {}
Board.__index = Board

---@param repository weft.Repository
---@param buffer integer
---@return weft.Board
function Board.new(repository, buffer)
  local self = setmetatable({ repository = repository, filter = "", clock = vim.uv.new_timer() }, Board)
  self.canvas = Canvas.new(buffer, {
    blocks = function()
      return lines.blocks(repository, self.matches or repository:sorted(), self.matches ~= nil)
    end,
    winbar = function()
      return {
        { " Weft " .. vim.fs.basename(repository.root) },
        self.filter ~= "" and { "  " .. self.filter, "WeftPrompt" } or { "  g? for keys", "WeftMuted" },
      }
    end,
  })
  self.clock:start(
    AGES_MS,
    AGES_MS,
    vim.schedule_wrap(function()
      self.canvas:invalidate()
    end)
  )
  keys.set(buffer, self:keys(), keys.FOR_A_CARD)
  vim.bo[buffer].filetype = "weft-board"
  return self
end

function Board:close()
  self.clock:close()
  self.canvas:close()
end

function Board:connected()
  self.canvas:invalidate()
end

function Board:board_changed()
  self:search()
  self.canvas:invalidate()
end

---@param filter string
function Board:set_filter(filter)
  self.filter, self.matches = vim.trim(filter), nil
  self:board_changed()
end

---The host searches, since it has the messages. One search runs at a time.
---@package
function Board:search()
  if self.filter == "" or not self.repository.loaded then
    return
  elseif self.searching then
    self.searching = "again"
    return
  end
  self.searching = "once"
  local filter = self.filter
  local params = vim.tbl_extend("error", query.parse(filter), { limit = protocol.limits.PAGE_SIZE })
  self.repository.connection:request(protocol.requests.board, params, function(problem, page)
    local again = self.searching == "again"
    self.searching = nil
    if filter == self.filter and page then
      self.matches = page.cards
    elseif filter == self.filter and self.repository.connection.client then
      self.filter = ""
      require("weft.messages").fail(problem or "")
    end
    if again then
      self:search()
    end
    self.canvas:invalidate()
  end)
end

---@package
function Board:press()
  local target = self.canvas:target()
  if target.press then
    target.press(self.repository)
  elseif target.card then
    require("weft.windows").thread(self.repository, target.card)
  else
    vim.cmd("silent! normal! za")
  end
end

---@package
---@param step 1|-1
function Board:shift(step)
  local backlog, card = self.repository:sorted("backlog"), self.canvas:target().card
  for index, each in ipairs(backlog) do
    if each.id == card then
      local before = backlog[step == 1 and index + 2 or math.max(index - 1, 1)]
      return self.repository:call(
        protocol.requests.move,
        { card = card, column = "backlog", before = before and before.id }
      )
    end
  end
  require("weft.messages").say("Only Backlog has an order of its own.")
end

---@package
---@return weft.Key[]
function Board:keys()
  local function bound(method, argument)
    return function()
      method(self, argument)
    end
  end
  local function jump(step, test)
    return function()
      self.canvas:jump(step, test)
    end
  end
  local function begins_card(line, above)
    return (line.target.card or line.target.actions) and line.anchor ~= (above and above.anchor)
  end
  local function is_choice(line)
    return line.target.press
  end
  local function ask_for_filter()
    vim.ui.input(
      { prompt = "Filter (words, tag:NAME, is:starred, is:archived): ", default = self.filter },
      function(typed)
        self:set_filter(typed or self.filter)
      end
    )
  end
  return {
    { "<CR>", "Open the card, press the choice or fold the column", bound(self.press) },
    { "]]", "Next card", jump(1, begins_card) },
    { "[[", "Previous card", jump(-1, begins_card) },
    { "<Tab>", "Next choice", jump(1, is_choice) },
    { "<S-Tab>", "Previous choice", jump(-1, is_choice) },
    { "J", "Move down in Backlog", bound(self.shift, 1) },
    { "K", "Move up in Backlog", bound(self.shift, -1) },
    { "f", "Filter", ask_for_filter },
    { "F", "Clear the filter", bound(self.set_filter, "") },
  }
end

return Board
