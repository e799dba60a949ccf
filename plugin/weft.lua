-- Neovim's plugin managers load a repository from its top. The plugin itself is in clients/neovim.
local plugin = debug.getinfo(1, "S").source:sub(2, -#"plugin/weft.lua" - 1) .. "clients/neovim"
vim.o.runtimepath = vim.o.runtimepath .. "," .. plugin:gsub(",", "\\,")
dofile(plugin .. "/plugin/weft.lua")
