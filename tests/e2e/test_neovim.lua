-- The editor's half of test_neovim.py: Neovim's own LSP client, and nothing else.

local function await(what, condition)
  assert(vim.wait(60000, condition), "never saw " .. what)
end

local function warning()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.WARN })[1]
end

vim.cmd.edit("shop/cart.py")
vim.lsp.start({ name = "weft", cmd = { "weft-ls" }, root_dir = vim.fn.getcwd() })
await("a warning", warning)
local first = warning()

vim.api.nvim_buf_set_lines(0, 0, 0, false, { "# é 😀 \f", "" })
vim.api.nvim_buf_set_text(0, 0, #"# é 😀", 0, #"# é 😀", { "", "#" })
await("the warning move", function()
  return warning().lnum == first.lnum + 3
end)
local moved = warning()

local offered = {}
vim.ui.select = function(items, _, choose)
  for _, item in ipairs(items) do
    table.insert(offered, item.action.title)
  end
  choose(vim.iter(items):find(function(item)
    return vim.startswith(item.action.title, "This first")
  end))
end
vim.api.nvim_win_set_cursor(0, { moved.lnum + 2, 0 })
vim.lsp.buf.code_action()
await("the card wait for the unsaved text", function()
  return warning() ~= nil and warning().message:find("until you save it") ~= nil
end)
vim.cmd.write()
await("the warning go", function()
  return warning() == nil
end)

local underlined = vim.api.nvim_buf_get_text(0, moved.lnum, moved.col, moved.end_lnum, moved.end_col, {})
io.write(vim.json.encode({ underlined = underlined, message = moved.message, offered = offered }))
