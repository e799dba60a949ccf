-- Shaping other people's text for buffers and messages.

local COMMANDS = {
  { "run (%d+) %-%-anyway", "run-anyway %1" },
  { "set (%d+) %-%-model MODEL", "model %1" },
  { "show (%d+)", "open %1" },
  { "diff (%d+)", "review %1" },
  { "plan steps (%d+)", "steps %1" },
  { "trust %-%-show", "trust show" },
  { "pad restore", "pads" },
  { "run %d+", "%0" },
  { "restore %d+", "%0" },
  { "explain %d+", "%0" },
  { "answer %d+ %S+", "%0" },
  { "reply %d+ TEXT", "%0" },
  { "move %d+ %a+", "%0" },
  { "plan import %-%-allow%-mode (%a+)", "plan import --allow-mode=%1" },
  { "host logs", "%0" },
  { "resume", "%0" },
  { "held %a+ %d+", "%0" },
  { "pr open ID", "pr open" },
  { "pr %-%-help", "pr" },
  { "pr %a+ ?%d*", "%0" },
  { "schedule %a+ ?%d*", "%0" },
  { "webhook %a+", "%0" },
  { "notify", "%0" },
  { "export", "%0" },
}

local M = {}

---@param text string
---@return string[]
function M.lines(text)
  return vim.split(text:gsub("\r\n", "\n"):gsub("\n$", ""), "\n", { plain = true })
end

---@param text string
---@return string
function M.one_line(text)
  return vim.trim((text:gsub("[%z\1-\32\127]+", " ")))
end

---The host's advice names commands of the shell. This puts the editor's in place of those that it has.
---@param advice string
---@return string
function M.own_commands(advice)
  local own = advice:gsub("`weft ([^`]+)`", function(command)
    for _, pair in ipairs(COMMANDS) do
      local ours, found = command:gsub("^" .. pair[1] .. "$", pair[2])
      if found > 0 then
        return "`:Weft " .. ours .. "`"
      end
    end
  end)
  return own
end

---The same, as one line.
---@param sentence string
---@return string
function M.with_commands(sentence)
  return M.one_line(M.own_commands(sentence))
end

---@param output string A command's.
---@return string
function M.without_colours(output)
  return (output:gsub("\27%[[%d;]*m", ""))
end

---One line of at most `width` cells.
---@param text string
---@param width integer
---@return string
function M.shorten(text, width)
  text = M.one_line(text)
  if vim.api.nvim_strwidth(text) <= width then
    return text
  end
  text = vim.fn.strcharpart(text, 0, width - 1)
  while text ~= "" and vim.api.nvim_strwidth(text) >= width do
    text = vim.fn.strcharpart(text, 0, vim.fn.strchars(text) - 1)
  end
  return text .. "…"
end

---A Markdown fence that nothing in the text can close.
---@param text string
---@return string
function M.fence(text)
  local longest = 2
  for run in text:gmatch("`+") do
    longest = math.max(longest, #run)
  end
  return ("`"):rep(longest + 1)
end

---The fence that these lines of Markdown leave open, if any.
---@param lines string[]
---@return string?
function M.open_fence(lines)
  local open
  for _, line in ipairs(lines) do
    local fence, rest = line:match("^ ? ? ?(```+)([^`]*)$")
    if not fence then
      fence, rest = line:match("^ ? ? ?(~~~+)(.*)$")
    end
    if fence and not open then
      open = fence
    elseif fence and vim.startswith(fence, open) and vim.trim(rest) == "" then
      open = nil
    end
  end
  return open
end

---@param count integer
---@param noun string
---@return string
function M.count(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---@param counted { added: integer, removed: integer }
---@return string
function M.changes(counted)
  return ("+%d -%d"):format(counted.added, counted.removed)
end

---@param tally weft.Tally
---@return string
function M.tally(tally)
  return ("%s in %s"):format(M.changes(tally), M.count(tally.files, "file"))
end

---@param typed string
---@return number? dollars 0 for "none", as the protocol has it.
function M.dollars(typed)
  local amount = tonumber(vim.trim(typed):match("^%$?([%d.]+)$"))
  return vim.trim(typed) == "none" and 0 or amount and amount > 0 and amount or nil
end

---@param card weft.Card
---@return string? cost Nil while it has neither spent anything nor a budget.
function M.cost(card)
  local spent = card.cost == "unknown" and "cost unknown" or card.cost
  return card.budget
      and (card.budget < 0.01 and "%s of $%g" or "%s of $%.2f"):format(spent or "$0.00", card.budget)
    or spent
end

---@param card weft.Card
---@return string? word Nil if it asked for no sandbox.
function M.sandbox(card)
  local sandbox = card.sandbox
  return sandbox
    and (not sandbox.confined and "UNCONFINED" or sandbox.network and "sandboxed with network" or "sandboxed")
end

---@param service weft.Service
---@return string
function M.service_state(service)
  return service.state == "exited" and service.exitCode and "exited with " .. service.exitCode
    or service.state
end

---@param timestamp string In UTC, as the host writes it.
---@return integer
local function seconds_since(timestamp)
  local year, month, day, hour, min, sec = timestamp:match("(%d+)-(%d+)-(%d+)T(%d+):(%d+):(%d+)")
  local now = os.date("!*t") --[[@as osdateparam]]
  now.isdst = false
  local began =
    os.time({ year = year, month = month, day = day, hour = hour, min = min, sec = sec, isdst = false })
  return os.time(now) - began
end

---@param timestamp string In UTC, as the host writes it.
---@return string time On the local clock.
function M.clock(timestamp)
  return os.date("%a %d %b %H:%M:%S", os.time() - seconds_since(timestamp)) --[[@as string]]
end

---@param timestamp string In UTC, as the host writes it.
---@return string
function M.age(timestamp)
  local minutes = math.floor(seconds_since(timestamp) / 60)
  if minutes < 1 then
    return "now"
  elseif minutes < 60 then
    return minutes .. "m"
  end
  return minutes < 24 * 60 and math.floor(minutes / 60) .. "h" or math.floor(minutes / (24 * 60)) .. "d"
end

---@param holder weft.Holder
---@return string
function M.holder(holder)
  return holder.kind == "card" and ("#%s %s"):format(holder.id, holder.name) or holder.name
end

---@param card weft.Card
---@return string
function M.card(card)
  return ("#%d %s"):format(card.id, M.one_line(card.title))
end

return M
