-- Seeded changes to a canvas. After each, its text, folds and cursor must be what the blocks say.

local Block = require("weft.block")
local Canvas = require("weft.canvas")

local blocks, made = {}, 0

local function new_block(key)
  made = made + 1
  local block = Block.new(key)
  local function add_lines()
    for number = 1, math.random(3) do
      block:add({ { ("%s line %d"):format(key, number), "Comment" } })
    end
  end
  if math.random(2) == 1 then
    add_lines()
  end
  block:fold(key, math.random(2) == 1, function()
    for inner = 1, math.random(0, 2) do
      add_lines()
      block:fold(key .. "." .. inner, math.random(2) == 1, add_lines)
    end
  end)
  block:add({ { "end of " .. key } })
  return block
end

local function change()
  local place, kind = math.random(#blocks), math.random(3)
  if kind == 1 and #blocks < 8 then
    table.insert(blocks, place + math.random(0, 1), new_block("block " .. made))
  elseif kind == 2 and #blocks > 1 then
    table.remove(blocks, place)
  else
    blocks[place] = new_block(blocks[place].anchor)
  end
end

local function check(canvas, anchor)
  local texts, levels, anchors = {}, {}, {}
  for _, block in ipairs(blocks) do
    anchors[block.anchor] = true
    for number, line in ipairs(block.lines) do
      local level = 0
      for _, fold in ipairs(block.folds) do
        level = level + (fold.first <= number and number <= fold.last and 1 or 0)
      end
      table.insert(texts, line.text)
      table.insert(levels, level)
    end
  end
  assert(vim.deep_equal(vim.api.nvim_buf_get_lines(0, 0, -1, false), texts), "the text differs")
  local found = vim.tbl_map(vim.fn.foldlevel, vim.fn.range(1, #texts))
  assert(
    vim.deep_equal(found, levels),
    ("folds\n%s, not\n%s"):format(table.concat(found), table.concat(levels))
  )
  assert(not anchors[anchor] or canvas:line(vim.fn.line(".")).anchor == anchor, "the cursor left its block")
end

local function run()
  math.randomseed(7)
  blocks = { new_block("first") }
  local buffer = vim.api.nvim_create_buf(false, true)
  local canvas = Canvas.new(buffer, {
    blocks = function()
      return vim.list_slice(blocks)
    end,
    winbar = function()
      return {}
    end,
  })
  local window = vim.api.nvim_open_win(buffer, false, { split = "right" })
  for _ = 1, 1000 do
    local number = math.random(vim.api.nvim_buf_line_count(buffer))
    vim.api.nvim_win_set_cursor(window, { number, 0 })
    local anchor = canvas:line(number).anchor
    for _ = 1, math.random(2) do
      change()
    end
    canvas:draw()
    vim.api.nvim_win_call(window, function()
      check(canvas, anchor)
    end)
  end
  io.write("checked in mode " .. vim.fn.mode() .. "\n")
end

run()
vim.keymap.set("i", "!", run)
vim.api.nvim_feedkeys("i!", "x", false)
