-- The names of `weft://` buffers. A name says all there is to say, so `:edit` and sessions work.

local repositories = require("weft.repositories")

local M = {}

local KINDS = { board = "board", new = "draft", ["thread-"] = "thread", ["reply-"] = "draft" }

---@param repository weft.Repository
---@param page string "board", "new", "thread-3" or "reply-3".
---@return integer
function M.get(repository, page)
  local buffer = vim.fn.bufadd(("weft://%s//%s"):format(repository.root, page))
  vim.fn.bufload(buffer)
  return buffer
end

---@param buffer integer
function M.read(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  local root, page = name:match("^weft://(/.*)//(.*)$")
  local stem, card = (page or ""):match("^(%l+%-)(%d+)$")
  local kind = KINDS[stem or page]
  vim.bo[buffer].swapfile = false
  vim.bo[buffer].undofile = false
  vim.bo[buffer].modeline = false -- What an agent says must not set options.
  if not kind or vim.endswith(page, "-") or vim.fn.isdirectory(root) == 0 then
    vim.bo[buffer].buftype = "nofile"
    require("weft.messages").fail(name .. " is no board or thread. Use :Weft board.")
    return
  end
  local repository = repositories.at(root)
  vim.b[buffer].weft_root, vim.b[buffer].weft_card = root, tonumber(card)
  vim.b[buffer].weft_kind = kind
  local view = require("weft." .. kind).new(repository, buffer, tonumber(card))
  repository:set_view(buffer, view)
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buffer,
    once = true,
    callback = function()
      view:close()
      repository:set_view(buffer, nil)
    end,
  })
end

---@return any view That of the current buffer, if it is one of Weft's.
function M.current_view()
  local repository = repositories.existing()
  return repository and repository.views[vim.api.nvim_get_current_buf()]
end

return M
