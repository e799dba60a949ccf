"""The rules of the board: a card's life, the actions it offers, and the text conventions of a thread."""
