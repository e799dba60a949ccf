-- A read-only buffer made of blocks. A redraw touches only what changed, and keeps cursors and folds.
--
-- The folds are manual, because Neovim computes no others while any window is in Insert mode.

local NAMESPACE = vim.api.nvim_create_namespace("weft.canvas")
local FRAME_MS = 40
local FRAME_WHILE_TYPING_MS = 200

---@class weft.CanvasOptions
---@field blocks fun(): weft.Block[] A block that is returned again is taken to be unchanged.
---@field winbar fun(): weft.Chunk[]
---@field follows? boolean A cursor on the last line stays on the last line.

---@class weft.Canvas
---@field buffer integer
---@field package options weft.CanvasOptions
---@field package blocks weft.Block[]
---@field package due boolean
---@field package closed? boolean
---@field package opened table<integer, table<string, boolean>> By window, then by the fold's key.
local Canvas = {}
Canvas.__index = Canvas

local WINDOW_OPTIONS = {
  foldmethod = "manual",
  foldenable = true,
  foldminlines = 1,
  foldtext = "",
  foldcolumn = "0",
  fillchars = "fold: ,eob: ",
  winhighlight = "Folded:Normal,markdownError:Normal",
  number = false,
  relativenumber = false,
  signcolumn = "no",
  colorcolumn = "",
  spell = false,
  list = false,
  wrap = true,
  linebreak = true,
  breakindent = true,
  breakindentopt = "list:-1",
}

---@param blocks weft.Block[]
---@return weft.Line[]
local function lines_of(blocks)
  local lines = {}
  for _, block in ipairs(blocks) do
    vim.list_extend(lines, block.lines)
  end
  return lines
end

---@param buffer integer
---@param options weft.CanvasOptions
---@return weft.Canvas
function Canvas.new(buffer, options)
  local self =
    setmetatable({ buffer = buffer, options = options, blocks = {}, due = false, opened = {} }, Canvas)
  vim.bo[buffer].buftype = "nowrite" -- Unlike "nofile", a session opens it with :edit.
  vim.bo[buffer].formatlistpat = [[^\s*\(\d\+[.)]\|[-*+»?…▸—○●□■]\) ]]
  vim.bo[buffer].undolevels = -1
  vim.bo[buffer].modifiable = false
  vim.api.nvim_create_autocmd("BufWinEnter", {
    group = vim.api.nvim_create_augroup("weft.canvas " .. buffer, {}),
    buffer = buffer,
    callback = function()
      self:enter_window()
    end,
  })
  return self
end

---Draw soon. Changes that come within one frame share a redraw, and a hidden buffer gets none.
function Canvas:invalidate()
  if self.due then
    return
  end
  self.due = true
  vim.defer_fn(function()
    self.due = false
    if self.closed or #vim.fn.win_findbuf(self.buffer) == 0 then
      return
    end
    -- Text must not move under a selection or a half-typed operator.
    local mode = vim.api.nvim_get_mode().mode
    if vim.api.nvim_get_current_buf() == self.buffer and (mode:match("^[vV\22]") or mode:match("^no")) then
      self:invalidate()
    else
      self:draw()
    end
  end, vim.api.nvim_get_mode().mode:match("^[iR]") and FRAME_WHILE_TYPING_MS or FRAME_MS)
end

function Canvas:close()
  self.closed = true
  vim.api.nvim_del_augroup_by_name("weft.canvas " .. self.buffer)
end

---@param number integer
---@return weft.Line?
function Canvas:line(number)
  for _, block in ipairs(self.blocks) do
    if number <= #block.lines then
      return block.lines[number]
    end
    number = number - #block.lines
  end
end

---That of the cursor's line. A closed fold stands for its first line, not for one that it hides.
---@return weft.Target
function Canvas:target()
  local fold = vim.fn.foldclosed(".")
  local line = self:line(fold == -1 and vim.fn.line(".") or fold)
  return line and line.target or {}
end

local function is_choice(line)
  return line.target.press
end

---For a key: it moves the cursor to the next line, or the previous one, that is in sight and passes the test.
---@param step 1|-1
---@param test? fun(line: weft.Line, above: weft.Line?): any By default, that it is a choice.
---@return fun()
function Canvas:jumping(step, test)
  test = test or is_choice
  return function()
    local lines = lines_of(self.blocks)
    for distance = 1, #lines do
      local number = (vim.fn.line(".") - 1 + step * distance) % #lines + 1
      if test(lines[number], lines[number - 1]) and vim.fn.foldclosed(number) == -1 then
        return vim.api.nvim_win_set_cursor(0, { number, #lines[number].text:match("^%s*") })
      end
    end
  end
end

---@package
function Canvas:enter_window()
  for name, value in pairs(WINDOW_OPTIONS) do
    vim.wo[0][0][name] = value
  end
  vim.cmd("normal! zE")
  self:make_folds(vim.api.nvim_get_current_win(), self.blocks, 0)
  self:draw()
end

local function same_line(one, other)
  if one.text ~= other.text or #one.chunks ~= #other.chunks or one.spans ~= other.spans then
    return false
  end
  for index, chunk in ipairs(one.chunks) do
    if chunk[2] ~= other.chunks[index][2] then
      return false
    end
  end
  return true
end

---Where line `number` of `old` stands in `new`.
---@param old weft.Line[]
---@param new weft.Line[]
---@param number integer
---@return integer
local function relocate(old, new, number)
  if number < 1 then
    return number
  elseif number > #old then
    return number + #new - #old
  end
  local anchor, offset = old[number].anchor, 0
  while old[number - offset - 1] and old[number - offset - 1].anchor == anchor do
    offset = offset + 1
  end
  for first, line in ipairs(new) do
    if line.anchor == anchor then
      while not (new[first + offset] and new[first + offset].anchor == anchor) do
        offset = offset - 1
      end
      return first + offset
    end
  end
  return math.min(number, #new + 1)
end

function Canvas:draw()
  local old, new = self.blocks, self.options.blocks()
  local head, tail, top = 0, 0, 0
  while old[head + 1] and old[head + 1] == new[head + 1] do
    head, top = head + 1, top + #old[head + 1].lines
  end
  while head + tail < math.min(#old, #new) and old[#old - tail] == new[#new - tail] do
    tail = tail + 1
  end
  self.blocks = new
  if head + tail < math.max(#old, #new) then
    self:replace(
      top,
      vim.list_slice(old, head + 1, #old - tail),
      vim.list_slice(new, head + 1, #new - tail),
      #old == 0
    )
  end
  require("weft.windows").set_bar(self.buffer, self.options.winbar())
end

---@package
---@param top integer How many lines stand above these blocks.
---@param removed weft.Block[]
---@param added weft.Block[]
---@param first_draw boolean
function Canvas:replace(top, removed, added, first_draw)
  local old, new, views = lines_of(removed), lines_of(added), {}
  for _, window in ipairs(vim.fn.win_findbuf(self.buffer)) do
    vim.api.nvim_win_call(window, function()
      self:note_folds(window, removed, top)
      views[window] = { view = vim.fn.winsaveview(), at_end = vim.fn.line(".") == vim.fn.line("$") }
    end)
  end

  -- Streaming only appends. A block with folds is written whole, and its folds are made again.
  local kept = 0
  if removed[1] and added[1] and #removed[1].folds + #added[1].folds == 0 then
    while kept < math.min(#removed[1].lines, #added[1].lines) and same_line(old[kept + 1], new[kept + 1]) do
      kept = kept + 1
    end
  end
  self:write(
    top + kept,
    first_draw and vim.api.nvim_buf_line_count(self.buffer) or top + #old,
    vim.list_slice(new, kept + 1)
  )

  for window, before in pairs(views) do
    vim.api.nvim_win_call(window, function()
      self:make_folds(window, added, top)
      local view = before.view
      if self.options.follows and before.at_end then
        view.lnum, view.col = vim.fn.line("$"), 0
      elseif not first_draw then
        view.lnum = top + relocate(old, new, view.lnum - top)
        view.topline = self.options.follows and top + relocate(old, new, view.topline - top) or view.topline
      end
      vim.fn.winrestview(view)
      vim.fn.winline() -- Scrolls the cursor into sight, in a window that is not the current one too.
    end)
  end
end

---@package
---@param lines weft.Line[]
function Canvas:write(start, stop, lines)
  local texts = vim.tbl_map(function(line)
    return (line.text:gsub("%z", "\n"))
  end, lines)
  vim.bo[self.buffer].modifiable = true
  -- Not `nvim_buf_set_lines`, with which replaced lines keep their folds and new ones join the fold below.
  vim.fn.appendbufline(self.buffer, stop, texts --[[@as string]])
  if stop > start then
    vim.api.nvim_buf_clear_namespace(self.buffer, NAMESPACE, start, stop)
    vim.api.nvim_buf_set_lines(self.buffer, start, stop, true, {})
  end
  vim.bo[self.buffer].modifiable = false
  for index, line in ipairs(lines) do
    local column = 0
    for _, chunk in ipairs(line.chunks) do
      if chunk[2] and chunk[1] ~= "" then
        local mark = { end_col = column + #chunk[1], hl_group = chunk[2] }
        vim.api.nvim_buf_set_extmark(self.buffer, NAMESPACE, start + index - 1, column, mark)
      end
      column = column + #chunk[1]
    end
    for _, span in ipairs(line.spans or {}) do
      local mark = { end_col = span[2], hl_group = span[3] }
      vim.api.nvim_buf_set_extmark(self.buffer, NAMESPACE, start + index - 1, span[1], mark)
    end
  end
end

---@package
---@param blocks weft.Block[]
function Canvas:note_folds(window, blocks, top)
  self.opened[window] = self.opened[window] or {}
  for _, block in ipairs(blocks) do
    for _, fold in ipairs(block.folds) do
      local closed_from = vim.fn.foldclosed(top + fold.first)
      if closed_from == -1 or closed_from == top + fold.first then
        self.opened[window][fold.key] = closed_from == -1
      end
    end
    top = top + #block.lines
  end
end

---@package
---@param blocks weft.Block[]
function Canvas:make_folds(window, blocks, top)
  if vim.wo[window].foldmethod ~= "manual" then
    return
  end
  local opened = self.opened[window] or {}
  for _, block in ipairs(blocks) do
    for _, fold in ipairs(block.folds) do
      vim.cmd(("%d,%dfold"):format(top + fold.first, top + fold.last))
      if opened[fold.key] or (opened[fold.key] == nil and fold.open) then
        vim.cmd((top + fold.first) .. "foldopen")
      end
    end
    top = top + #block.lines
  end
end

return Canvas
