.PHONY: lint-neovim
lint-neovim:
