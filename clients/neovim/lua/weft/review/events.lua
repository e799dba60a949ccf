-- Keeps a review's windows and its quickfix list in step with what the person does to them.

local entries = require("weft.review.entries")
local keys = require("weft.keys")

local M = {}

---A quickfix command has put a file's `after` into a window.
---@param review weft.Review
---@param window integer
---@param is_new boolean
---@param location string
local function follow_jump(review, window, is_new, location)
  if not (review.sides:is_whole() and vim.api.nvim_win_is_valid(window)) then
    return
  end
  review.sides:reclaim(window, is_new)
  local function is_there(entry)
    return entry ~= nil and entry.file ~= nil and entries.location(entry.file) == location
  end
  local listed = review.entries[review.sides:list_index()]
  local entry = is_there(listed) and listed or vim.iter(review.entries):find(is_there)
  if entry then
    review:go_to(entry)
  else
    review:refresh()
  end
end

---@param review weft.Review
local function follow_cursor(review)
  local hunk = review.sides:current_side() and review:at_cursor("hunk")
  -- A comment on a hunk's line keeps its place in the list, or `:cnext` would never get past it.
  if hunk and review.entries[review.sides:list_index()] ~= review:at_cursor("comment") then
    for index, entry in ipairs(review.entries) do
      if entry == hunk then
        review.sides:set_list_index(index)
      end
    end
  end
end

---@param review weft.Review
---@param own_keys weft.Key[]
function M.listen(review, own_keys)
  local group, sides, newest = vim.api.nvim_create_augroup("weft.review", {}), review.sides, nil
  local function on(events, callback)
    vim.api.nvim_create_autocmd(events, { group = group, callback = callback })
  end
  on("WinClosed", function(event)
    if vim.tbl_contains(sides.windows, tonumber(event.match)) then
      vim.schedule(function()
        review:close()
      end)
    end
  end)
  on("ExitPre", function()
    review:note_look()
  end)
  on("TabEnter", function()
    if review.here() then
      review:refresh()
    end
  end)
  on("WinResized", function()
    if review.here() and sides:is_whole() then
      sides:align()
    end
  end)
  on("WinNew", function()
    newest = vim.api.nvim_get_current_win()
    vim.schedule(function()
      newest = nil
    end)
  end)
  on("BufWinEnter", function(event)
    local window, location = vim.api.nvim_get_current_win(), sides.locations[event.buf]
    local in_place = window == sides.windows.after
      and review.file
      and entries.location(review.file) == location
    if location and not in_place then
      local is_new = window == newest
      vim.schedule(function()
        follow_jump(review, window, is_new, location)
      end)
    end
  end)
  on("CursorMoved", function()
    follow_cursor(review)
  end)
  -- All tab pages and lists share one quickfix buffer, so it has the keys only while it shows this list.
  on({ "WinEnter", "QuickFixCmdPost" }, function()
    if vim.fn.win_gettype() == "quickfix" then
      keys.unset(0)
      if review.here() and sides:owns_list() then
        keys.set(0, require("weft.review.keys").in_list(review), own_keys)
      end
    end
  end)
end

return M
