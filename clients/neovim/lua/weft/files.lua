-- Ordinary file buffers: each is attached, since unsaved text holds agents off, and follows the disk while clean.

local following = require("weft.following")
local repositories = require("weft.repositories")
local settings = require("weft.settings")

local M = {}

-- JSON may make a text several times longer, and a message has a limit of 64 MiB.
local LARGEST_BYTES = 16 * 1024 * 1024

---@param buffer integer
---@return string? path Real, also for a file that is not written yet.
function M.path_of(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  if vim.bo[buffer].buftype ~= "" or not vim.startswith(name, "/") then
    return nil
  end
  local folder = vim.uv.fs_realpath(vim.fs.dirname(name))
  return vim.uv.fs_realpath(name) or (folder and vim.fs.joinpath(folder, vim.fs.basename(name))) or name
end

---@param root string
local function start_by_itself(root)
  local wanted = settings.get("autostart")
  if not repositories.by_root[root] and wanted and (wanted == true or wanted(root)) then
    repositories.at(root).connection:start()
  end
end

---@param buffer integer
---@return string?
local function root_of(buffer)
  local path = vim.api.nvim_buf_is_loaded(buffer) and M.path_of(buffer)
  if not path or path:find("/.git/", 1, true) or vim.fn.isdirectory(path) == 1 then
    return nil
  end
  local size = vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer))
  return size <= LARGEST_BYTES and repositories.root_of(path) or nil
end

---@param buffer integer
---@param client vim.lsp.Client
local function attach(buffer, client)
  if vim.lsp.buf_is_attached(buffer, client.id) then
    return
  end
  vim.api.nvim_buf_call(buffer, function()
    local had_key = vim.fn.maparg("K", "n") ~= ""
    vim.lsp.buf_attach_client(buffer, client.id)
    -- Neovim gives K to any server with hovers. Weft is in every file type, and would take it from :Man.
    if not had_key and #vim.lsp.get_clients({ bufnr = buffer, method = "textDocument/hover" }) == 1 then
      pcall(vim.api.nvim_buf_del_keymap, buffer, "n", "K")
    end
  end)
end

---@param buffer integer
local function notice(buffer)
  local root = root_of(buffer)
  if not root then
    return
  end
  vim.b[buffer].weft_root = root
  start_by_itself(root)
  local repository = repositories.by_root[root]
  if repository and repository.connection.client then
    attach(buffer, repository.connection.client)
  end
end

---@param group integer
function M.watch(group)
  vim.api.nvim_create_autocmd("BufWritePre", {
    group = group,
    callback = function(event)
      if vim.b[event.buf].weft_root and M.path_of(event.buf) then
        following.before_save(event.buf, event.match)
      end
    end,
  })
  vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufFilePost", "BufWritePost" }, {
    group = group,
    callback = function(event)
      -- Later, when the file type is known, and a buffer that only :vimgrep wanted has gone again.
      vim.schedule(function()
        notice(event.buf)
      end)
    end,
  })
  vim.tbl_map(notice, vim.api.nvim_list_bufs())
  local name = vim.api.nvim_buf_get_name(0)
  local root = (name == "" or vim.fn.isdirectory(name) == 1) and repositories.root_of(vim.fn.getcwd())
  if root then
    start_by_itself(root)
  end
end

---@param repository weft.Repository
function M.attach_all(repository)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if root_of(buffer) == repository.root then
      notice(buffer)
    end
  end
end

---@param paths string[]
---@return integer[]
local function buffers_of(paths)
  return vim.tbl_filter(function(buffer)
    return vim.api.nvim_buf_is_loaded(buffer) and vim.list_contains(paths, M.path_of(buffer))
  end, vim.api.nvim_list_bufs())
end

---@param path string
---@return string? text That of a modified buffer of the file.
function M.unsaved_text(path)
  local buffer = buffers_of({ vim.uv.fs_realpath(path) or path })[1]
  return buffer and vim.bo[buffer].modified and following.content(buffer) or nil
end

---@param path string
---@return boolean
function M.is_plan(path)
  return vim.endswith(path:lower(), ".plan.md")
end

---A modified buffer is never touched, nor is one whose file has gone.
---@param paths string[]
function M.reload(paths)
  for _, buffer in ipairs(buffers_of(paths)) do
    if not vim.bo[buffer].modified and vim.uv.fs_stat(vim.api.nvim_buf_get_name(buffer)) then
      following.reload(buffer)
    end
  end
end

---@param path string
function M.save(path)
  for _, buffer in ipairs(buffers_of({ path })) do
    vim.api.nvim_buf_call(buffer, function()
      local saved, problem = pcall(vim.api.nvim_command, "silent update")
      if not saved then
        require("weft.messages").fail(("Cannot save %s: %s"):format(path, problem))
      end
    end)
  end
end

return M
