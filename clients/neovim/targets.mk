.PHONY: lint-neovim format-neovim

LUA_SOURCES = $(filter-out %_generated.lua,$(wildcard plugin/*.lua lua/*.lua tests/*/*.lua benchmarks/*.lua) \
	$(shell find clients/neovim -name '*.lua'))
STYLUA = stylua --config-path clients/neovim/stylua.toml

lint-neovim: ## Check the Neovim plugin with stylua, selene and lua-language-server
	$(STYLUA) --check $(LUA_SOURCES)
	cd clients/neovim && selene --quiet $(addprefix ../../,$(LUA_SOURCES))
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	VIMRUNTIME=$$(nvim --clean --headless -c 'lua io.write(vim.env.VIMRUNTIME)' -c quit) \
	lua-language-server --check clients/neovim --checklevel Warning --logpath "$$scratch" --metapath "$$scratch"

format-neovim: ## Format the Neovim plugin
	$(STYLUA) $(LUA_SOURCES)
