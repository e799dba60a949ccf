"""Which files have their syntax checked, and by what. It loads no parser."""

import posixpath

DATA_FORMATS = ("json", "toml", "yaml")

_SUFFIXES = {
    "python": ".py .pyi .pyw",
    "json": ".json .jsonc .ipynb",
    "toml": ".toml",
    "yaml": ".yaml .yml",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "javascript": ".js .jsx .mjs .cjs",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
    "c": ".c",
    "cpp": ".h .cc .cpp .cxx .hh .hpp .hxx",
    "c_sharp": ".cs",
    "ruby": ".rb .rake",
    "php": ".php",
    "lua": ".lua",
    "bash": ".sh .bash",
}
_SYNTAXES = {suffix: syntax for syntax, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def syntax_of(path: str) -> str | None:
    return _SYNTAXES.get(posixpath.splitext(path)[1].lower())
