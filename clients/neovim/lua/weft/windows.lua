-- Where things open: the board at the left, a thread at the right, its reply below it, and code between.

local buffers = require("weft.buffers")
local settings = require("weft.settings")

local M = {}

local COMMIT_LINES = 14

---@param test fun(buffer: integer): boolean
---@return integer? window Of this tab page: the current one if it passes, or else the previous one.
local function find(test)
  local windows = { vim.api.nvim_get_current_win(), vim.fn.win_getid(vim.fn.winnr("#")) }
  return vim.iter(vim.list_extend(windows, vim.api.nvim_tabpage_list_wins(0))):find(function(window)
    return window ~= 0 and vim.fn.win_gettype(window) == "" and test(vim.api.nvim_win_get_buf(window))
  end)
end

---@param kind string
local function of_kind(kind)
  return find(function(buffer)
    return vim.b[buffer].weft_kind == kind
  end)
end

local function holds_text(buffer)
  return vim.bo[buffer].buftype == "" or vim.b[buffer].weft_kind == "pad"
end

local function is_blank(buffer)
  return vim.api.nvim_buf_get_name(buffer) == ""
    and vim.bo[buffer].buftype == ""
    and not vim.bo[buffer].modified
end

---@param window? integer
---@param buffer integer
---@param split vim.api.keyset.win_config How to make a window where there is none.
---@param modifiers? string Such as "tab" or "vertical", which then decide.
---@return boolean made
local function show(window, buffer, split, modifiers)
  if modifiers and modifiers ~= "" then
    vim.cmd(("%s sbuffer %d"):format(modifiers, buffer))
    return false
  end
  vim.api.nvim_set_current_win(window or vim.api.nvim_open_win(0, false, split))
  if vim.api.nvim_get_current_buf() ~= buffer then
    vim.api.nvim_win_set_buf(0, buffer)
  end
  -- Beside a diff, a window at the far edge would take all its room from one side.
  if not window and split.split == "right" and vim.o.equalalways then
    vim.cmd("horizontal wincmd =")
  end
  return window == nil
end

---@param repository weft.Repository
---@param modifiers? string
function M.board(repository, modifiers)
  local split = { split = "left", win = -1 }
  if show(of_kind("board"), buffers.get(repository, "board"), split, modifiers) then
    vim.wo.winfixwidth = true
    vim.api.nvim_win_set_width(0, math.min(settings.get("board_width"), math.floor(vim.o.columns / 2)))
    if vim.o.equalalways then
      vim.cmd("horizontal wincmd =")
    end
  end
end

---@param repository weft.Repository
---@param card integer
---@param modifiers? string
function M.thread(repository, card, modifiers)
  local buffer = buffers.get(repository, "thread-" .. card)
  -- A reply box left under another thread would send to the wrong card.
  local draft = of_kind("draft")
  local draft_card = draft and vim.b[vim.api.nvim_win_get_buf(draft)].weft_card
  if draft and draft_card and draft_card ~= card then
    pcall(vim.api.nvim_win_close, draft, false)
  end
  show(of_kind("thread") or find(is_blank), buffer, { split = "right", win = -1 }, modifiers)
end

---@param repository weft.Repository
---@param card? integer Nil for a new thread.
function M.draft(repository, card)
  if card then
    M.thread(repository, card)
  end
  local buffer = buffers.get(repository, card and "reply-" .. card or "new")
  local window = find(function(shown)
    return shown == buffer
  end)
  if
    show(window, buffer, { split = "below", win = card and 0 or -1, height = settings.get("reply_height") })
  then
    vim.wo.winfixheight = true
  end
end

---@param repository weft.Repository
---@param page string Such as "converge", "attempts-3" or "services".
---@param modifiers? string
function M.sheet(repository, page, modifiers)
  local split = { split = "below", win = -1 } -- Its tables need the whole width.
  show(of_kind("sheet") or find(is_blank), buffers.get(repository, page), split, modifiers)
end

---@param repository weft.Repository
---@param page string
function M.log(repository, page)
  show(of_kind("log"), buffers.get(repository, page), { split = "below", win = -1 })
end

---A scratchpad is edited like a file, so it opens where one would.
---@param repository weft.Repository
---@param page string
---@param modifiers? string
function M.pad(repository, page, modifiers)
  local buffer = buffers.get(repository, page)
  local window = find(function(shown)
    return shown == buffer
  end) or find(holds_text)
  show(window, buffer, { split = "above", win = 0 }, modifiers)
end

---@param repository weft.Repository
---@param cards integer[]
---@param modifiers? string
function M.commit(repository, cards, modifiers)
  local buffer = buffers.get(repository, "commit-" .. table.concat(cards, "+"))
  local split = { split = "above", win = -1, height = math.min(COMMIT_LINES, math.floor(vim.o.lines / 2)) }
  show(of_kind("commit"), buffer, split, modifiers)
end

---@param repository weft.Repository
---@param page string
---@param height integer
---@param modifiers? string
function M.form(repository, page, height, modifiers)
  local split = { split = "above", win = -1, height = math.min(height, math.floor(vim.o.lines / 2)) }
  show(of_kind("form"), buffers.get(repository, page), split, modifiers)
end

---@param path string
---@param line? integer
function M.file(path, line)
  if require("weft.remote").is_out_of_reach(require("weft.repositories").current(), path) then
    return
  end
  local buffer = vim.fn.bufadd(path)
  vim.bo[buffer].buflisted = true
  local window = find(function(shown)
    return shown == buffer
  end) or find(holds_text)
  show(window, buffer, { split = "left", win = 0 })
  if line then
    vim.api.nvim_win_set_cursor(0, { math.max(1, math.min(line, vim.fn.line("$"))), 0 })
    vim.cmd("normal! ^zv")
  end
end

---A value for 'winbar' in which the text stays text.
---@param chunks weft.Chunk[]
---@return string
function M.bar(chunks)
  local parts = vim.tbl_map(function(chunk)
    local plain = chunk[1]:gsub("[%z\1-\31]", " "):gsub("%%", "%%%%")
    return ("%%#%s#%s"):format(chunk[2] or "WinBar", plain)
  end, chunks)
  return table.concat(parts) .. "%<"
end

---In every window that shows the buffer.
---@param buffer integer
---@param chunks weft.Chunk[]
function M.set_bar(buffer, chunks)
  local bar = M.bar(chunks)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    if vim.wo[window].winbar ~= bar then
      vim.wo[window][0].winbar = bar
    end
  end
end

return M
