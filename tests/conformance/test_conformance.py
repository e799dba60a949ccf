"""What every agent must do on the board, with its real program, through the real host."""


def test_a_cards_life(project, agent):
    path = project.path()
    change = agent.edit(path, "        return subtotal", "        return round(subtotal)")
    card, _ = project.start("round it", *agent.look(path), change, agent=agent.name)
    assert project.wait_for_column(card, "review")["state"] == "finished"
    assert project.claims() == {(card, "Cart.total", False)}
