import random

from weft_ls.system import schema
from weft_ls.system.store import Store
from weft_ls.workspace.contents import Contents


def test_every_version_reads_back_from_its_differences_and_none_outlives_its_use(tmp_path):
    chance, store = random.Random(1), Store(tmp_path / "store", schema.REPOSITORY)
    contents, kept, digest = Contents(store), {}, None
    lines = [chance.randbytes(20).hex().encode() + chance.choice([b"\n", b"\r\n", b"\r"]) for _ in range(300)]
    for _ in range(300):
        for _ in range(3):
            at = chance.randrange(len(lines))
            lines[at : at + chance.randrange(3)] = [chance.choice([b"x\n", b"\xe9", b"\n", b"%d\n" % at])]
        digest = contents.keep(b"".join(lines), like=digest)
        kept[digest] = b"".join(lines)

    assert store.value("SELECT sum(length(packed)) FROM contents") < sum(map(len, kept.values())) / 20
    for digest in chance.sample(sorted(kept), 40):
        assert Contents(store).read(digest) == kept[digest]
    contents.release(reversed(kept))
    assert store.value("SELECT count(*) FROM contents") == 0
