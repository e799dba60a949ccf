-- Colours for the fenced code in finished Markdown, worked out once with tree-sitter.
--
-- Tree-sitter's own highlighter would parse the whole thread again for every few words that stream in.

local M = {}

local MOST_LINES = 500

---@param lines weft.Line[]
---@param name string What follows the opening fence.
local function colour(lines, name)
  local filetype = vim.filetype.match({ filename = "code." .. name }) or name
  local language = vim.treesitter.language.get_lang(filetype) or filetype
  local texts = vim.tbl_map(function(line)
    return line.text
  end, lines)
  local source = table.concat(texts, "\n")
  local has_parser, parser = pcall(vim.treesitter.get_string_parser, source, language)
  local query = has_parser and vim.treesitter.query.get(language, "highlights")
  if not query then
    return
  end
  for capture, node in query:iter_captures(parser:parse()[1]:root(), source) do
    local first, start, last, stop = node:range()
    for row = first, math.min(last, #lines - 1) do
      local line = lines[row + 1]
      line.spans = line.spans or {}
      local group = ("@%s.%s"):format(query.captures[capture], language)
      table.insert(line.spans, { row == first and start or 0, row == last and stop or #line.text, group })
    end
  end
end

---Code in a language with no parser installed stays plain.
---@param lines weft.Line[]
function M.add(lines)
  local fence, name, code
  for _, line in ipairs(lines) do
    if not fence then
      fence, name = line.text:match("^(```+)%s*([%w_]*)")
      code = {}
    elseif vim.startswith(line.text, fence) then
      if name ~= "" and #code <= MOST_LINES then
        colour(code, name)
      end
      fence = nil
    else
      table.insert(code, line)
    end
  end
end

return M
