"""Ranges of ports, for one user and for two on one machine."""

from pathlib import Path

from weft_ls.system.ports import PORTS_EACH, reserve_ports


def test_a_folder_keeps_its_range_and_another_user_s_begins_elsewhere(tmp_path, monkeypatch):
    monkeypatch.setenv("WEFT_HOME", str(tmp_path / "first"))
    first = reserve_ports(Path("/srv/first/shop"))
    assert reserve_ports(Path("/srv/first/shop")) == first
    monkeypatch.setenv("WEFT_HOME", str(tmp_path / "second"))
    assert abs(reserve_ports(Path("/srv/second/shop")) - first) >= PORTS_EACH
