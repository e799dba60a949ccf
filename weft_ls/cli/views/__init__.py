"""How cards, boards and threads look on a terminal."""
