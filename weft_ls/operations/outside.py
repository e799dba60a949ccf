"""Operations for agents outside Weft."""
