-- The buffer in which a reply, or a new thread's prompt, is written. `:w` sends it.
--
-- Its text is kept in a file as it is typed, so the buffer never counts as modified: `:qa` has nothing to
-- ask about, and neither `:wa` nor 'autowriteall' sends half a message.

local messages = require("weft.messages")
local protocol = require("weft.protocol_generated")
local text = require("weft.text")
local windows = require("weft.windows")

local KEEP_MS = 300
local SEND_PATIENCE_MS = 3000
local MEDIA_TYPES =
  { png = "image/png", jpg = "image/jpeg", jpeg = "image/jpeg", gif = "image/gif", webp = "image/webp" }

---@class weft.Draft: weft.View
---@field params table Further parameters for a new thread.
---@field package repository weft.Repository
---@field package buffer integer
---@field package to? integer
---@field package file string
---@field package kept string
---@field package sending? boolean
---@field package closed? boolean
local Draft = {}
Draft.__index = Draft

local function read(path)
  local file = io.open(path, "rb")
  if not file then
    return nil
  end
  local content = file:read("*a")
  file:close()
  return content
end

---@param repository weft.Repository
---@param buffer integer
---@param card? integer
---@return weft.Draft
function Draft.new(repository, buffer, card)
  local name = ("%s-%s.md"):format(vim.fn.sha256(repository.root):sub(1, 16), card or "new")
  local file = vim.fs.joinpath(vim.fn.stdpath("state") --[[@as string]], "weft", "drafts", name)
  local self =
    setmetatable({ repository = repository, buffer = buffer, to = card, file = file, params = {} }, Draft)
  self.kept = read(file) or ""
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(self.kept, "\n", { plain = true }))
  vim.bo[buffer].buftype, vim.bo[buffer].bufhidden = "acwrite", "hide"
  vim.bo[buffer].filetype = "markdown"
  vim.bo[buffer].omnifunc = "v:lua.require'weft.draft_completion'.complete"
  vim.bo[buffer].modified = false
  self:listen()
  vim.keymap.set("n", "ZZ", "<Cmd>wq<CR>", { buffer = buffer, desc = "Weft: Send and close" })
  return self
end

function Draft:close()
  self:keep()
  self.closed = true
  vim.api.nvim_del_augroup_by_name("weft.draft " .. self.buffer)
end

function Draft:connected()
  self.repository:refresh_options()
end

function Draft:board_changed()
  local bar = windows.bar(self:winbar())
  for _, window in ipairs(vim.fn.win_findbuf(self.buffer)) do
    vim.wo[window][0].winbar = bar
  end
end

---Add lines below what is there, leaving a first line for the instruction.
---@param lines string[]
function Draft:append(lines)
  vim.api.nvim_buf_set_lines(self.buffer, -1, -1, false, vim.list_extend({ "" }, lines))
  self:keep()
end

---@package
function Draft:listen()
  local group = vim.api.nvim_create_augroup("weft.draft " .. self.buffer, {})
  local function on(events, callback)
    vim.api.nvim_create_autocmd(events, { group = group, buffer = self.buffer, callback = callback })
  end
  local due = false
  on({ "TextChanged", "TextChangedI", "TextChangedP", "InsertLeave" }, function()
    vim.bo[self.buffer].modified = false
    self:board_changed()
    if not due then
      due = true
      vim.defer_fn(function()
        due = false
        self:keep()
      end, KEEP_MS)
    end
  end)
  on({ "BufLeave", "QuitPre", "CmdlineEnter" }, function()
    self:keep()
  end)
  on("BufWinEnter", function()
    vim.wo[0][0].wrap, vim.wo[0][0].linebreak = true, true
    self.repository:refresh_options()
    self:board_changed()
  end)
  on("BufWriteCmd", function(event)
    if event.match == vim.api.nvim_buf_get_name(self.buffer) then
      self:send()
    elseif vim.v.cmdbang == 0 and vim.uv.fs_stat(event.match) then
      messages.fail(event.match .. " exists. Add ! to replace it.")
    else
      vim.fn.writefile(vim.api.nvim_buf_get_lines(self.buffer, 0, -1, false), event.match)
    end
  end)
end

---@package
---@return string
function Draft:content()
  return table.concat(vim.api.nvim_buf_get_lines(self.buffer, 0, -1, false), "\n")
end

---@package
function Draft:keep()
  if self.closed then
    return
  end
  local content = self:content()
  if content == "" and self.kept ~= "" then
    os.remove(self.file)
  elseif content ~= self.kept then
    vim.fn.mkdir(vim.fs.dirname(self.file), "p", "0o700")
    local file = assert(io.open(self.file .. ".new", "wb"))
    assert(file:write(content))
    assert(file:close())
    assert(os.rename(self.file .. ".new", self.file))
  end
  self.kept = content
  vim.bo[self.buffer].modified = false
end

---@package
---@return weft.Chunk[]
function Draft:winbar()
  if not self.to then
    return {
      { " New thread  " },
      { self.params.mode and self.params.mode .. " mode  " or "", "WeftPrompt" },
      { self.params.backlog and ":w puts it in Backlog" or ":w starts it", "WeftMuted" },
    }
  end
  local card = self.repository.cards[self.to]
  local first = vim.api.nvim_buf_get_lines(self.buffer, 0, 1, false)[1]
  local working = card and card.state == "working"
  local effect = first:match("^!!") and working and "interrupts, then sends"
    or first:match("^![^!%[]") and "runs the command"
    or first:match("^%+%+") and working and "queues it for the next turn"
    or working and "steers; ++ queues, !! interrupts"
    or "starts a turn"
  return { { (" Reply to #%d  "):format(self.to) }, { ":w " .. effect, "WeftMuted" } }
end

---The pictures that the text names as `![](path)` on lines of their own.
---@package
---@param content string
---@return weft.Image[]?, string?
function Draft:images(content)
  local images = {}
  for _, line in ipairs(text.lines(content)) do
    local path, extension = line:match("^!%[[^%]]*%]%((.+%.(%a+))%)%s*$")
    local media_type = path and not path:find("://", 1, true) and MEDIA_TYPES[extension:lower()]
    if media_type then
      path = vim.fs.normalize(path, { expand_env = false })
      path = vim.startswith(path, "/") and path or vim.fs.joinpath(self.repository.root, path)
      if vim.fn.getfsize(path) > protocol.limits.IMAGE_BYTES then
        return nil, path .. " is larger than the limit of 5 MiB. Scale it down."
      end
      local data = read(path)
      if not data then
        return nil, ("Cannot read the picture %s."):format(path)
      end
      table.insert(images, { mediaType = media_type, data = vim.base64.encode(data) })
    end
  end
  return images
end

---The text leaves the buffer only once the host has stored it.
---@package
function Draft:send()
  self:keep()
  local content = self:content()
  local images, problem = self:images(content)
  if self.sending or not images then
    return messages.fail(problem or "The last message is still on its way.")
  end
  local method, params =
    protocol.requests.reply, { card = self.to, text = vim.trim(content), images = images }
  if not self.to then
    method = protocol.requests.createCard
    params = vim.tbl_extend("force", self.params, { prompt = vim.trim(content), images = images })
  end
  self.sending = true
  local writing, after_write = true, nil
  self.repository.connection:request(method, params, function(refusal, card)
    self.sending = false
    after_write = refusal and function()
      messages.fail(refusal)
    end or self:sent(content, card)
    if after_write and not writing then
      after_write()
    end
  end)
  -- `:wq` may be about to end Neovim.
  vim.wait(SEND_PATIENCE_MS, function()
    return not self.sending
  end, 5)
  writing = false
  if after_write then
    vim.schedule(after_write)
  end
end

---@package
---@param content string
---@param card weft.Card
---@return function? afterwards Windows must not change inside the `:w`, or `:wq` would close the wrong one.
function Draft:sent(content, card)
  if self.closed then
    os.remove(self.file)
    return
  end
  local now = self:content()
  if vim.startswith(now, content) then
    vim.api.nvim_buf_set_lines(self.buffer, 0, -1, false, text.lines(now:sub(#content + 1)))
  end
  self:keep()
  if self.to then
    return
  end
  self.params = {}
  return function()
    for _, window in ipairs(vim.fn.win_findbuf(self.buffer)) do
      pcall(vim.api.nvim_win_close, window, false)
    end
    require("weft.starting").announce(self.repository, card)
  end
end

return Draft
