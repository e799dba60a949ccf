import json
import os

import psutil
import pytest

from weft_ls.agents.claude.open_sessions import open_sessions

LONG_BEFORE = psutil.Process().create_time() - 60


@pytest.mark.parametrize(
    ("state", "written_at", "statuses"),
    [
        ({"status": "busy", "procStart": "Sat Jan  3 10:00:00 2026"}, None, ["busy"]),
        ({"status": {"from": "the future"}}, None, ["idle"]),
        ({"status": "busy"}, LONG_BEFORE, []),
        ({"status": "busy", "procStart": "1"}, LONG_BEFORE, []),
        ({"pid": 10**18}, None, []),
        ({"pid": -1}, None, []),
        ({"sessionId": 7}, None, []),
    ],
)
def test_a_status_file_counts_only_while_the_process_that_wrote_it_runs(
    tmp_path, state, written_at, statuses
):
    file = tmp_path / "sessions" / "1.json"
    file.parent.mkdir()
    file.write_text(json.dumps({"pid": os.getpid(), "sessionId": "s"} | state))
    file.with_stem("half").write_text('{"pid": ')
    if written_at:
        os.utime(file, (written_at, written_at))
    assert [session.status for session in open_sessions(str(tmp_path))] == statuses
