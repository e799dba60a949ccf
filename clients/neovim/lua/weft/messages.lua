-- Messages and `User` events.

local text = require("weft.text")

local M = {}

local GATHER_MS = 100
local NOTES_WIDTH = 100

---@type { message: string, level: integer, is_stale?: fun(): boolean }[]
local waiting = {}

---For what the user just asked for, so it may be long.
---@param message string
function M.fail(message)
  -- Later, or Neovim takes it for a failure of the command or autocommand that is running.
  vim.schedule(function()
    vim.notify("Weft: " .. message, vim.log.levels.ERROR)
  end)
end

local function flush()
  waiting = vim.tbl_filter(function(each)
    return not (each.is_stale and each.is_stale())
  end, waiting)
  if #waiting == 0 then
    return
  elseif vim.api.nvim_get_mode().mode:match("^[cr]") then
    vim.defer_fn(flush, 5 * GATHER_MS)
    return
  end
  local last, more = waiting[#waiting], #waiting > 1 and (" (+%d more)"):format(#waiting - 1) or ""
  for _, each in ipairs(waiting) do
    last = each.level >= last.level and each or last
  end
  waiting = {}
  vim.cmd.redraw() -- A picker that has just ended may still be on the screen.
  vim.notify(
    text.shorten("Weft: " .. last.message, math.max(vim.v.echospace - #more, 20)) .. more,
    last.level
  )
end

---One short line at a time: a long one, or two at once, would stop the editor at "Press ENTER".
---@param message string
---@param level? integer
---@param is_stale? fun(): boolean News waits while a command or a picker is open, and may be old by then.
function M.say(message, level, is_stale)
  -- Each work tree of a repository has a connection, and all hear the same news.
  if waiting[1] and waiting[#waiting].message == message then
    return
  end
  table.insert(waiting, { message = message, level = level or vim.log.levels.INFO, is_stale = is_stale })
  if #waiting == 1 then
    vim.defer_fn(flush, GATHER_MS)
  end
end

---Drop word of a wait that was over too soon to mention.
function M.forget()
  waiting = vim.tbl_filter(function(each)
    return not vim.endswith(each.message, "…")
  end, waiting)
end

---How something that the user asked for has ended. That may be minutes later, so the notes take no key:
---they float until the cursor moves.
---@param message string
---@param notes string[]
function M.report(message, notes)
  M.say(message)
  local lines = vim.tbl_map(text.one_line, notes)
  if #lines > 0 or vim.api.nvim_strwidth("Weft: " .. message) > vim.v.echospace then
    -- After whatever windows are about to close.
    vim.defer_fn(function()
      if vim.fn.getcmdwintype() == "" then
        table.insert(lines, 1, text.one_line(message))
        vim.lsp.util.open_floating_preview(
          lines,
          "",
          { border = "rounded", title = " Weft ", max_width = NOTES_WIDTH }
        )
      end
    end, GATHER_MS)
  end
end

---@param name string
---@param data table
function M.emit(name, data)
  vim.api.nvim_exec_autocmds("User", { pattern = name, data = data, modeline = false })
end

return M
