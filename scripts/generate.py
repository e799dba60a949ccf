"""Writes the clients' types, the protocol reference and the table of agents."""

from pathlib import Path

from scripts import agent_table, client_types, reference

ROOT = Path(__file__).resolve().parent.parent


def generated_files() -> dict[Path, str]:
    return {
        ROOT / "clients/vscode/src/protocol.generated.ts": client_types.typescript(),
        ROOT / "clients/neovim/lua/weft/protocol_generated.lua": client_types.lua(),
        ROOT / "docs/protocol.md": reference.markdown(),
        ROOT / "docs/agent-table.md": agent_table.markdown(),
    }


def main() -> None:
    for path, text in generated_files().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        print(f"Wrote {path.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
