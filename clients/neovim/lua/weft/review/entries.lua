-- A diff as a list of hunks and comments, and how its lines match those of the work tree.

local text = require("weft.text")

local M = {}

---@class weft.Entry
---@field id string
---@field file? weft.FileDiff Nil for a comment on a file that has no changes.
---@field line integer In the file's `after`, from 1.
---@field hunk? weft.Hunk With no comment either, it stands for a file that has no hunks.
---@field comment? weft.Comment

---@param file weft.FileDiff
---@return string
function M.location(file)
  return vim.fs.joinpath(file.folder, file.path)
end

---How many lines of other people's work stand above the hunk that is nearest to a line.
---@param file weft.FileDiff
---@param line integer
---@param first_line fun(hunk: weft.Hunk): integer
---@return integer
local function offset_near(file, line, first_line)
  local offset, least = 0, math.huge
  for _, hunk in ipairs(file.hunks) do
    local first = first_line(hunk)
    local distance = math.max(first - line, line - (first + hunk.after["end"] - hunk.after.start - 1), 0)
    if distance < least then
      offset, least = hunk.line - (hunk.after.start + 1), distance
    end
  end
  return offset
end

---@param file weft.FileDiff
---@param line integer In `after`.
---@return integer
function M.in_work_tree(file, line)
  local offset = offset_near(file, line, function(hunk)
    return hunk.after.start + 1
  end)
  return math.max(line + offset, 1)
end

---@param file weft.FileDiff
---@param line integer In the work tree.
---@return integer
local function in_after(file, line)
  local offset = offset_near(file, line, function(hunk)
    return hunk.line
  end)
  return math.max(line - offset, 1)
end

---The line nearest to `near` that reads `wanted`, or else `near`.
---@param lines string[]
---@param wanted string
---@param near integer
---@return integer
function M.nearest_line(lines, wanted, near)
  local found
  for number, line in ipairs(lines) do
    if line == wanted and (not found or math.abs(number - near) < math.abs(found - near)) then
      found = number
    end
  end
  return found or near
end

---@param file weft.FileDiff
---@return integer
local function first_change(file)
  local before, after, line = text.lines(file.before or ""), text.lines(file.after or ""), 1
  while after[line + 1] and before[line] == after[line] do
    line = line + 1
  end
  return line
end

---@param diff weft.Diff
---@return weft.Entry[]
function M.of(diff)
  local entries, placed = {}, {}
  for _, file in ipairs(diff.files) do
    local own, lines = {}, file.after and text.lines(file.after)
    local function add(entry)
      entry.file, entry.rank = file, #own
      entry.line = lines and math.min(entry.line, #lines) or entry.line
      table.insert(own, entry)
    end
    if #file.hunks == 0 then
      add({ id = "file " .. file.path, line = first_change(file) })
    end
    for _, hunk in ipairs(file.hunks) do
      add({ id = hunk.id, line = hunk.after.start + 1, hunk = hunk })
    end
    for _, comment in ipairs(diff.comments) do
      if comment.path == file.path then
        local line = M.nearest_line(lines or {}, text.lines(comment.quote)[1], in_after(file, comment.line))
        add({ id = "comment " .. comment.id, line = line, comment = comment })
        placed[comment] = true
      end
    end
    table.sort(own, function(one, other)
      return one.line < other.line or (one.line == other.line and one.rank < other.rank)
    end)
    vim.list_extend(entries, own)
  end
  for _, comment in ipairs(diff.comments) do
    if not placed[comment] then
      table.insert(entries, { id = "comment " .. comment.id, line = comment.line, comment = comment })
    end
  end
  return entries
end

---Whether a hunk stands on that line of a side. One with no lines there stands on both its neighbours.
---@param hunk weft.Hunk
---@param side "before"|"after"
---@param line integer
---@return boolean
function M.covers(hunk, side, line)
  local start, stop = hunk[side].start, hunk[side]["end"]
  return (start < line and line <= stop) or (start == stop and (line == start or line == start + 1))
end

---@param hunk weft.Hunk
---@return string
function M.facts(hunk)
  local facts = { hunk.added + hunk.removed > 0 and text.changes(hunk) or nil }
  facts[#facts + 1] = hunk.turn and "turn " .. hunk.turn or nil
  facts[#facts + 1] = hunk.inferred and "inferred from a command" or nil
  return table.concat(facts, " · ")
end

---For the quickfix list.
---@param entry weft.Entry
---@return string
function M.describe(entry)
  local hunk = entry.hunk
  if not hunk then
    return entry.comment and "✎ " .. text.one_line(entry.comment.text)
      or ("%s · %s"):format(entry.file.status, text.changes(entry.file))
  end
  local lines = "\n" .. hunk.diff
  local gist = lines:match("\n%+ *(%S[^\n]*)") or lines:match("\n%- *(%S[^\n]*)") or hunk.diff:match("^%u.*")
  local parts = { #hunk.symbols > 0 and table.concat(hunk.symbols, ", ") or nil }
  parts[#parts + 1] = M.facts(hunk) ~= "" and M.facts(hunk) or nil
  parts[#parts + 1] = entry.file.ignored and "ignored by git" or nil
  parts[#parts + 1] = gist and text.shorten(gist, 60)
  return (hunk.kept and "✓ " or "○ ") .. text.one_line(table.concat(parts, " · "))
end

return M
