-- The board's buffer.

local Canvas = require("weft.canvas")
local keys = require("weft.keys")
local lines = require("weft.board.lines")
local pile = require("weft.pile")
local protocol = require("weft.protocol_generated")
local query = require("weft.board.query")

local AGES_MS = 30000
local RECOUNT_MS = 2000

---@class weft.Board: weft.View
---@field canvas weft.Canvas
---@field package repository weft.Repository
---@field package filter string
---@field package matches? weft.Card[]
---@field package searching? "once"|"again"
---@field package pile? weft.Pile
---@field package counted? boolean No file has changed since the pile was asked for.
---@field package counting? boolean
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
      self:count_pile()
      local blocks = lines.blocks(repository, self.matches or repository:sorted(), self.matches ~= nil)
      return vim.list_extend(blocks, { pile.block(not self.matches and self.pile or nil) })
    end,
    winbar = function()
      return {
        { " Weft " .. (repository.machine and repository.root or vim.fs.basename(repository.root)) },
        self.filter ~= "" and { "  " .. self.filter, "WeftPrompt" } or { "  g? for keys", "WeftMuted" },
      }
    end,
  })
  self.clock:start(
    AGES_MS,
    AGES_MS,
    vim.schedule_wrap(function()
      self:files_changed()
    end)
  )
  vim.api.nvim_create_autocmd({ "BufWritePost", "FocusGained" }, {
    group = vim.api.nvim_create_augroup("weft.board " .. buffer, {}),
    callback = function()
      self:files_changed()
    end,
  })
  keys.set(buffer, self:keys(), keys.FOR_A_CARD)
  vim.bo[buffer].filetype = "weft-board"
  return self
end

function Board:close()
  self.clock:close()
  self.canvas:close()
  vim.api.nvim_del_augroup_by_name("weft.board " .. self.canvas.buffer)
end

---Adoption is asked about here, where it takes no key, and no transcript is read unless the board is opened.
function Board:connected()
  self.repository.connection:request(protocol.requests.adoption, {}, function(_, adoption)
    self.repository:set_adoption_question(adoption and adoption.question)
  end)
  self:files_changed()
end

function Board:files_changed()
  self.counted = false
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

---Counting runs git, so it is done only for a board in sight, and with pauses.
---@package
function Board:count_pile()
  if self.counted or self.counting or not self.repository.loaded then
    return
  end
  self.counted, self.counting = true, true
  self.repository.connection:request(protocol.requests.pile, {}, function(_, counted)
    self.pile = counted
    self.canvas:invalidate()
    vim.defer_fn(function()
      self.counting = false
      if not self.counted then
        self.canvas:invalidate()
      end
    end, RECOUNT_MS)
  end)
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
  local deed = target.press or target.open
  if deed then
    deed(self.repository)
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
  local function begins_card(line, above)
    return (line.target.card or line.target.actions) and line.anchor ~= (above and above.anchor)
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
    { "]]", "Next card", self.canvas:jumping(1, begins_card) },
    { "[[", "Previous card", self.canvas:jumping(-1, begins_card) },
    { "<Tab>", "Next choice", self.canvas:jumping(1) },
    { "<S-Tab>", "Previous choice", self.canvas:jumping(-1) },
    { "J", "Move down in Backlog", bound(self.shift, 1) },
    { "K", "Move up in Backlog", bound(self.shift, -1) },
    { "f", "Filter", ask_for_filter },
    { "F", "Clear the filter", bound(self.set_filter, "") },
  }
end

return Board
