"""The board, threads and drafts as Markdown documents, for editors that have no plugin."""

from weft_ls.lsp.pages.pages import Pages

__all__ = ["Pages"]
