-- What the user types to filter the board or to find a card.

local M = {}

---@param typed string Words, with `tag:NAME`, `is:starred` and `is:archived` among them.
---@return table params For `weft/board`.
function M.parse(typed)
  local query, words = {}, {}
  for word in typed:gmatch("%S+") do
    if word == "is:starred" or word == "is:archived" then
      query[word:sub(#"is:" + 1)] = true
    elseif word:match("^tag:.") then
      query.tag = word:sub(#"tag:" + 1)
    else
      table.insert(words, word)
    end
  end
  query.search = #words > 0 and table.concat(words, " ") or nil
  return query
end

---@param repository? weft.Repository
---@return string[]
function M.completions(repository)
  local found = { ["is:starred"] = true, ["is:archived"] = true }
  for _, card in pairs(repository and repository.cards or {}) do
    for _, tag in ipairs(card.tags) do
      found["tag:" .. tag] = true
    end
  end
  return vim.fn.sort(vim.tbl_keys(found))
end

return M
