-- A file's buffer takes in what agents wrote: at once while it is clean, and otherwise as it is saved.

local M = {}

local SAVE_DELAY_MS = 5000

---@param buffer integer
---@return string
function M.content(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n") .. "\n"
end

---Where a line stands after a change.
---@param line integer
---@param hunks integer[][]
---@return integer
local function follow(line, hunks)
  local moved = line
  for _, hunk in ipairs(hunks) do
    local start, removed, _, added = unpack(hunk)
    if start + math.max(removed, 1) <= line then
      moved = moved + added - removed
    end
  end
  return moved
end

---@param before string
---@param after string
---@return integer[][]
local function hunks_between(before, after)
  ---@diagnostic disable-next-line: deprecated
  local diff = vim.text.diff or vim.diff
  return diff(before, after, { result_type = "indices" }) --[[@as integer[][] ]]
end

---Neovim would keep each cursor on its line number, and so move it to other code.
---@param buffer integer
---@param change fun()
local function keeping_views(buffer, change)
  local before, tick, views = M.content(buffer), vim.b[buffer].changedtick, {}
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    views[window] = vim.api.nvim_win_call(window, vim.fn.winsaveview)
  end
  change()
  if vim.b[buffer].changedtick == tick then
    return
  end
  local hunks = hunks_between(before, M.content(buffer))
  for window, view in pairs(views) do
    view.lnum, view.topline = follow(view.lnum, hunks), view.topline == 1 and 1 or follow(view.topline, hunks)
    vim.api.nvim_win_call(window, function()
      vim.fn.winrestview(view)
    end)
  end
end

---@param buffer integer
local function read_if_changed(buffer)
  local autoread = vim.api.nvim_get_option_value("autoread", { buf = buffer, scope = "local" })
  vim.bo[buffer].autoread = true
  pcall(vim.api.nvim_command, "silent checktime " .. buffer)
  vim.api.nvim_buf_call(buffer, function()
    vim.cmd(autoread == nil and "set autoread<" or autoread and "setlocal autoread" or "setlocal noautoread")
  end)
end

---@param buffer integer
function M.reload(buffer)
  keeping_views(buffer, function()
    read_if_changed(buffer)
  end)
end

---@param text string
---@param buffer integer
---@return string text As `content` would give it.
local function as_loaded(text, buffer)
  text = vim.bo[buffer].fileformat == "dos" and text:gsub("\r\n", "\n") or text
  return vim.endswith(text, "\n") and text or text .. "\n"
end

---@param buffer integer
---@param text string
local function become(buffer, text)
  local lines = vim.split(text, "\n", { plain = true })
  local hunks = hunks_between(M.content(buffer), text)
  for at = #hunks, 1, -1 do
    local start, removed, from, added = unpack(hunks[at])
    start = removed == 0 and start or start - 1
    vim.api.nvim_buf_set_lines(
      buffer,
      start,
      start + removed,
      true,
      vim.list_slice(lines, from, from + added - 1)
    )
  end
end

---Only reading the file anew stops Neovim from warning that it has changed.
---@param buffer integer
---@param client vim.lsp.Client
---@param found { disk: string, merged: string }
local function take_in(buffer, client, found)
  local own, tick, was_modified = M.content(buffer), vim.b[buffer].changedtick, vim.bo[buffer].modified
  keeping_views(buffer, function()
    vim.bo[buffer].modified = false
    read_if_changed(buffer)
    if vim.b[buffer].changedtick == tick then
      vim.bo[buffer].modified = was_modified
    elseif M.content(buffer) == as_loaded(found.disk, buffer) then
      become(buffer, as_loaded(found.merged, buffer))
    else
      -- The file has moved on again. The host must not think that the person has seen that and removed it.
      vim.lsp.buf_detach_client(buffer, client.id)
      become(buffer, own)
      vim.lsp.buf_attach_client(buffer, client.id)
    end
  end)
end

---An agent's write that is under way must end first, or it would land on top of the save.
---@param buffer integer
---@param target string The file that is about to be written.
function M.before_save(buffer, target)
  local uri = vim.uri_from_bufnr(buffer)
  local is_own = target == vim.api.nvim_buf_get_name(buffer) and vim.bo[buffer].modifiable
  for _, client in ipairs(vim.lsp.get_clients({ bufnr = buffer, name = "weft" })) do
    local function ask(method, params)
      return (client:request_sync(method, params, SAVE_DELAY_MS, buffer) or {}).result
    end
    local saving = { textDocument = { uri = uri }, reason = 1 }
    local has_ended, tick = ask("textDocument/willSaveWaitUntil", saving), vim.b[buffer].changedtick
    local found = has_ended and is_own and ask("_weft/catchUp", { uri = uri })
    if found and found.merged and vim.b[buffer].changedtick == tick then
      take_in(buffer, client, found)
      -- The host keeps agents off until this, which brings it the new text.
      ask("textDocument/willSaveWaitUntil", saving)
    end
  end
end

return M
