import pytest

from weft_ls.references.inspection import fault_made

PYTHON = "def f(a):\n    return a\n"
NEWER = "type Pair[T] = tuple[T, T]\n\n\ndef f[T](a: T):\n    return f'{a['key']}'\n"
SCRIPT = "function f(a) {\n  const b = g(a, 'x');\n  return b;\n}\n"
GO = "package p\n\nfunc f(a int) int {\n\treturn g(a)\n}\n"
C = "int f(int a) {\n  return g(a);\n}\n"
RUBY = "class A\n  def f(a)\n    a\n  end\nend\n"

BROKEN = [
    ("a.py", PYTHON, "return a", "return (a", 2),
    ("a.py", PYTHON, "    return", "return", 2),
    ("a.py", "\ufeff" + PYTHON.replace("\n", "\r\n"), "f(a):", "f(a)", 1),
    ("a.py", NEWER, "(a: T):", "(a: T)", 4),
    ("a.py", "# caf\udce9\n" + PYTHON, "return a", "return a +", 3),
    ("a.json", '{\n  "a": 1\n}\n', "1", "1,", 3),
    ("tsconfig.json", '{\n  // why\n  "a": 1,\n}\n', "1,", '1 "b": 2', 3),
    ("a.toml", "[a]\nb = 1\n", "b = 1", "b = 1\nb = 2", 3),
    ("a.toml", "a = {\n  b = 1,\n}\nc = 1\n", "c = 1", "c = ", 4),
    ("a.yaml", "a:\n  b: 1\n  c: 2\n", "  c", " c", 3),
    ("a.ts", SCRIPT, "  return b;\n}", "  return b;", 4),
    ("a.ts", SCRIPT, "g(a, 'x')", "", 2),
    ("a.tsx", SCRIPT, "'x')", "'x'", 2),
    ("a.js", SCRIPT, "'x'", "'x", 2),
    ("a.js", SCRIPT, "return b;", "return b; }", 3),
    ("a.js", SCRIPT, "  return b;", "<<<<<<< HEAD\n  return b;\n=======\n>>>>>>> other", 3),
    ("a.go", GO, "g(a)", "g(a", 4),
    ("a.rs", "fn f<'a>(a: &'a str) {\n    g(a);\n}\n", "g(a);", "if a { g(a);", 2),
    ("A.java", "class A {\n  int f() { return 1; }\n}\n", "1; }", "1;", 2),
    ("a.c", C, "g(a)", "g(a))", 2),
    ("a.cpp", C, "g(a)", "a + ", 2),
    ("A.cs", "class A {\n  int F() { return 1; }\n}\n", "1; }", "1;", 2),
    ("a.php", "<?php\nfunction f() {\n  return 1;\n}\n", "1;", "[1;", 3),
    ("a.rb", RUBY, "    a\n", "    if a\n      a\n", 3),
    ("a.lua", "function f(a)\n  return a\nend\n", "return a", "if a then return a", 2),
    ("a.sh", "f() {\n  echo a\n}\n", "echo a", "if true; then echo a", 2),
]
HARMLESS = [
    ("a.py", PYTHON, PYTHON, NEWER),
    ("a.py", PYTHON, "return a", "return t'{a}'"),
    ("a.py", "def f(:\n", ":", "::"),
    ("a.json", "{% raw %}{}", "{}", "{,}"),
    ("tsconfig.json", '{"a": 1}', "1", "1, // why\n"),
    ("a.json", '{"a": 1 /* why */}', "1", '"http://b",'),
    ("a.toml", "a = 1\n", "1", '{\n  b = "\\e", # why\n  c = 07:30,\n}'),
    ("a.toml", "a = 1\n", "1", '["{", \'#\', """\n{"x"\n""", 1979-05-27T07:32:00-08:00]'),
    ("a.yaml", "a: 1\n", "1", "!Ref b\n---\nc: 2"),
    ("a.yaml", "a: 1\n", "a: 1", "{{- if .Values.a }}\na: 1\n{{- end }}"),
    ("a.txt", "(a)", ")", ""),
    # Valid, but beyond the grammars.
    ("a.js", SCRIPT, "f(a)", "f(a: ?string)"),
    ("a.ts", SCRIPT, "function f", "import defer * as m from 'm'; // :-)\nfunction f"),
    ("a.c", C, "return g(a);", "FOR_EACH(struct a *, b) TRY { g(a, +); } // it's"),
    ("a.c", C, "return g(a);", "#if A\n if (a) {\n#else\n if (!a) {\n#endif\n }"),
    ("a.go", GO, "g(a)", "new(a + 1) ?? g(a)"),
]


@pytest.mark.parametrize(("path", "text", "old", "new", "line"), BROKEN, ids=[case[0] for case in BROKEN])
def test_a_fault_is_found_with_its_line(path, text, old, new, line):
    fault = fault_made(path, text, text.replace(old, new))
    assert fault and fault.message and abs(fault.line + 1 - line) <= (path.endswith((".json", ".ts")))
    assert fault_made(path, text.replace(old, new), text) is None


@pytest.mark.parametrize(("path", "text", "old", "new"), HARMLESS, ids=[case[0] for case in HARMLESS])
def test_no_alarm_for_new_syntax_a_gap_in_a_grammar_or_an_older_fault(path, text, old, new):
    assert old in text
    assert fault_made(path, text, text.replace(old, new)) is None
