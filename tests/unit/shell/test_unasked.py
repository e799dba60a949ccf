"""Writes that an agent makes without the gate, or from older text than the gate judged."""

from tests.support.project import CART, CART_TEXT
from weft_ls.agents.acp.calls import Call
from weft_ls.agents.acp.consent import Consent
from weft_ls.agents.acp.link import Link
from weft_ls.agents.acp.opencode import OpenCode
from weft_ls.agents.acp.passage import Passages
from weft_ls.protocol.agent_ports import Launch, Ports, Tuning
from weft_ls.protocol.intents import Unasked


async def test_an_agent_that_need_not_ask_gets_what_nothing_else_explains(scene):
    loose, strict, other = scene.agent("loose"), scene.agent("strict"), scene.agent("other")
    scene.shell("echo 'EARLY = 1' >> other.py")
    await strict.gate.watch(Unasked("turn", (), whole_turn=True))
    await loose.gate.watch(Unasked("turn", None, whole_turn=True))
    await other.script("echo 'THEIRS = 1' >> other.py")
    await strict.gate.watch(Unasked("edit", (str(scene.folder / "named.py"),)))
    scene.shell("echo 'NAMED = 1' > named.py; echo 'SILENT = 1' >> other.py")
    await strict.gate.finish("edit", True)
    for agent in (loose, strict):
        await agent.end_turn()
    scene.shell("echo 'LATE = 1' >> other.py")
    assert await scene.resting(loose) == {("other.py", "SILENT")}
    assert await scene.resting(strict) == {("named.py", "NAMED")}
    assert await scene.resting(other) == {("other.py", "THEIRS")}


async def test_an_edit_that_is_heard_of_only_after_the_ledger_saw_it_is_still_offered_back(scene):
    holder, card = scene.agent("holder"), scene.agent("card")
    await holder.edit("return subtotal", "return subtotal + 1")
    await card.gate.watch(Unasked("turn", (), whole_turn=True))
    scene.shell(f"sed -i 's/subtotal + 1/subtotal + 2/' {CART}")
    await scene.workspace.ledger.reconcile(scene.workspace.trees.locate(scene.folder / CART))
    await card.gate.watch(Unasked("edit", (str(scene.folder / CART),)))
    await card.gate.finish("edit", True)
    assert "An unasked edit of #2" in holder.heard()
    assert "+        return subtotal + 1" in (await scene.prompt(holder)).prompt.diff


async def test_what_opencode_wipes_by_having_read_a_moment_too_early_is_put_back(scene, tmp_path):
    other, card, path = scene.agent("other"), scene.agent("card"), scene.folder / CART
    link, profile = Link({}), OpenCode(Launch(str(scene.folder), {}, "", Tuning("yolo")), tmp_path, print)
    link.bind(Ports(card.gate, None, None))
    passages = Passages(link, profile, Consent(link, profile.folder, "yolo"))
    await other.edit("return subtotal", "return subtotal + 1")

    call = Call("edit", "edit", kind="edit", paths=[str(path)])
    patch = "@@ -3,1 +3,1 @@\n-TAX_RATE = 0.2\n+TAX_RATE = 0.3\n"
    asked = Call("edit", kind="edit", input={"filepath": str(path), "diff": patch})
    assert await passages.clear(call, profile.need(call, asked), "") is None
    path.write_text(CART_TEXT.replace("0.2", "0.3"))
    await passages.finish(call, succeeded=True)
    assert scene.read() == CART_TEXT.replace("0.2", "0.3").replace("return subtotal", "return subtotal + 1")
    assert await scene.resting(card) == {(CART, "TAX_RATE")}
