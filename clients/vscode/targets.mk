.PHONY: lint-vscode
lint-vscode:
