-- Lets `require("weft")` work before plugin/weft.lua has run, as it must right after `vim.pack.add`.
local top = debug.getinfo(1, "S").source:sub(2, -#"lua/weft.lua" - 1)
if not vim.g.loaded_weft then
  dofile(top .. "plugin/weft.lua")
end
return dofile(top .. "clients/neovim/lua/weft/init.lua")
