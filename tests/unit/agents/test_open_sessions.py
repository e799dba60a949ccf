import json
import os

import psutil
import pytest

from weft_ls.agents.claude.open_sessions import open_sessions


@pytest.mark.parametrize(
    ("state", "stale", "statuses"),
    [
        ({"status": "busy", "procStart": "Sat Jan  3 10:00:00 2026"}, False, ["busy"]),
        ({"status": {"from": "the future"}}, False, ["idle"]),
        ({"status": "busy"}, True, []),
        ({"status": "busy", "procStart": "1"}, True, []),
        ({"pid": 10**18}, False, []),
        ({"pid": -1}, False, []),
        ({"sessionId": 7}, False, []),
    ],
)
def test_a_status_file_counts_only_while_the_process_that_wrote_it_runs(tmp_path, state, stale, statuses):
    file = tmp_path / "sessions" / "1.json"
    file.parent.mkdir()
    file.write_text(json.dumps({"pid": os.getpid(), "sessionId": "s"} | state))
    file.with_stem("half").write_text('{"pid": ')
    if stale:
        written_at = psutil.Process().create_time() - 60
        os.utime(file, (written_at, written_at))
    assert [session.status for session in open_sessions(str(tmp_path))] == statuses
