VSCODE := clients/vscode
VSCODE_INSTALLED := $(VSCODE)/node_modules/.package-lock.json
VSCODE_SOURCES := $(shell find $(addprefix $(VSCODE)/,src webview media walkthrough) -type f) \
	$(addprefix $(VSCODE)/,package.json build.mjs tsconfig.json README.md .vscodeignore)
VSCODE_WHEEL := $(VSCODE)/server/.built

.PHONY: vsix lint-vscode format-vscode

vsix: $(VSCODE)/weft.vsix ## Build clients/vscode/weft.vsix; needs Node 20 or newer

lint-vscode: $(VSCODE_INSTALLED) ## Check the VS Code client's format, lint and types, and run its unit tests
	cd $(VSCODE) && npm run --silent lint && npm test --silent

format-vscode: $(VSCODE_INSTALLED) ## Format the VS Code client
	cd $(VSCODE) && npm run --silent format

$(VSCODE)/weft.vsix: $(VSCODE_INSTALLED) $(VSCODE_SOURCES) $(VSCODE_WHEEL) LICENSE
	cp LICENSE $(VSCODE)/LICENSE
	cd $(VSCODE) && npm run --silent package

$(VSCODE_WHEEL): pyproject.toml $(shell find weft_ls -type f -not -name '*.pyc') | $(BIN)/pip
	rm -rf $(@D)
	$(BIN)/python -m pip wheel $(PIP_FLAGS) --no-deps --wheel-dir $(@D) .
	@touch $@

$(VSCODE_INSTALLED): $(VSCODE)/package-lock.json
	@command -v npm >/dev/null || { echo "The VS Code client needs Node 20 or newer, with npm." >&2; exit 1; }
	cd $(VSCODE) && npm ci --loglevel=error
