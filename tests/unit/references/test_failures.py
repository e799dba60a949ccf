"""The files in outputs/ are what each tool printed for a small project in /project."""

from pathlib import Path

import pytest

from weft_ls.references.failures import Failure, failures_in, folders_entered, runs_something

OUTPUTS = Path(__file__).with_name("outputs")
EXPECTED = {
    "cargo-build": {"src/lib.rs:2"},
    "cargo-test": {"src/lib.rs:5"},
    "eslint": {"/project/web/cart.js:2"},
    "gcc": {"native/cart.c:3"},
    "go-build": {"bad/bad.go:3"},
    "go-panic": {"/project/gosvc/cart/cart.go:4", "/project/gosvc/cart/cart_test.go:14"},
    "go-test": {"cart_test.go:6"},
    "jest": {"web/cart.test.js", "web/cart.test.js:3", "web/cart.js:3"},
    "mypy": {"shop/cart.py:5"},
    "pytest": {"tests/test_cart.py", "tests/test_cart.py:9", "shop/cart.py:5"},
    "pytest-import": {"tests/check_gone.py", "tests/check_gone.py:1", "/project/shop/cart.py"},
    "pytest-passing": set(),
    "pytest-short": {"tests/test_cart.py", "tests/test_cart.py:9", "shop/cart.py:5"},
    "ruff": {"shop/cart.py:1"},
    "ruff-concise": {"shop/cart.py:1"},
    "tsc": {"web/cart.ts:2"},
    "tsc-pretty": {"web/cart.ts:2"},
    "unittest": {"/project/tests/test_cart.py:9", "/project/shop/cart.py:5"},
    "vitest": {"web/price.spec.ts", "web/price.spec.ts:4", "web/price.ts:2"},
}


def places(output, failed=False):
    found = [each for each in failures_in(output, failed=failed) if not each.path.startswith("/usr/")]
    return {f"{each.path}:{each.line}" if each.line else each.path for each in found}


@pytest.mark.parametrize("output", sorted(OUTPUTS.iterdir()), ids=lambda path: path.stem)
def test_a_tool_is_read_without_its_warnings_whatever_its_exit_status(output):
    text = output.read_text()
    assert places(text) == places(text, failed=True) == EXPECTED[output.stem]
    assert places(text.replace("\n", "\r\n")) == EXPECTED[output.stem]


def test_a_go_failure_carries_its_package():
    found = failures_in((OUTPUTS / "go-test.txt").read_text(), failed=True)
    assert found == [Failure("cart_test.go", 6, "example.com/gosvc/cart")]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("my shop/café.py:3: error: Name is not defined", {"my shop/café.py:3"}),
        ("Error: no\n    at total (file:///project/my%20shop/a.mjs:2:9)", {"/project/my shop/a.mjs:2"}),
        ("Error: no\n    at async /project/a.js:2:9", {"/project/a.js:2"}),
        ("FAIL unit src/a.test.ts (5.1 s)", {"src/a.test.ts"}),
        ("src/app/(shop)/[id]/page.tsx(4,1): error TS1005: no", {"src/app/(shop)/[id]/page.tsx:4"}),
        ("shop/cart.py:3: note: Revealed type is int\nSuccess: no issues found", set()),
        ("  console.log\n    at total (web/cart.js:3:16)\nTests: 0 failed, 1 passed", set()),
        ("x.y " * 100_000, set()),
    ],
    ids=range(8),
)
def test_unusual_output(output, expected):
    assert places(output) == expected


@pytest.mark.parametrize(
    ("command", "runs"),
    [
        ("pytest 2>&1 | tail -20", True),
        ("make lint > log; cat log", True),
        ("cat old.log | grep 'a|pytest' 2>&1", False),
        ("cd shop && git log -p", False),
    ],
)
def test_showing_an_old_log_is_not_a_run(command, runs):
    assert runs_something(command) == runs


def test_folders_follow_cd_and_options():
    command = "cd 'my shop' && (cd ../web\\ app; make -C tests)"
    assert folders_entered("/p", command) == ["/p/web app/tests", "/p/web app", "/p/my shop", "/p"]
