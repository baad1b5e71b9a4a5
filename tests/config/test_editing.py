import json
import os
import re

import pyjson5
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from openclaw_tools import ConfigError
from openclaw_tools.config.edit import splicing
from openclaw_tools.config.edit.changes import Put, Remove, changed
from openclaw_tools.config.edit.editing import Editor
from openclaw_tools.config.loading import locate
from tests.support.openclaw import SECRET

KEYS = st.sampled_from(["a", "b", "$c", "é", "d.e", "/*"])
STRINGS = st.text("a\"'\\/*{},:\n\u2028é😀", max_size=6)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | STRINGS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
PATHS = st.lists(KEYS, min_size=1, max_size=3).map(tuple)
CHANGES = st.lists(st.builds(Put, PATHS, VALUES) | st.builds(Remove, PATHS), min_size=1, max_size=4)
GAPS = [
    "",
    "",
    "",
    " ",
    "\n  ",
    "\r\n\t",
    "\u00a0",
    "/*#N*/",
    "/* #N\n'}, **/",
    ' // #N "{ /*\n',
    "//#N\r",
    "//#N\u2028",
]


def untidy(value, random):
    """JSON5 for the value, with numbered comments, duplicate keys and every style of quoting."""

    def gap():
        return random.choice(GAPS).replace("N", str(random.getrandbits(16)))

    def string(text):
        quoted = json.dumps(text, ensure_ascii=random.random() < 0.5)
        return random.choice([quoted, "'\\\n" + quoted[1:-1].replace("'", "\\'") + "'"])

    def key(name):
        bare = [name, name.replace("a", "\\u0061")] if re.fullmatch(r"[\w$]+", name) else []
        return gap() + random.choice([string(name), *bare]) + gap()

    if isinstance(value, dict):
        shadowed = [(name, {"a": 0}) for name in value if random.random() < 0.2]
        items, ends = (
            [f"{key(name)}:{untidy(item, random)}" for name, item in [*shadowed, *value.items()]],
            "{}",
        )
    elif isinstance(value, list):
        items, ends = [untidy(item, random) for item in value], "[]"
    else:
        return gap() + (string(value) if isinstance(value, str) else json.dumps(value)) + gap()
    return (
        gap() + ends[0] + ",".join(items) + random.choice(["", ","]) * bool(items) + gap() + ends[1] + gap()
    )


def spliced(text, changes):
    for change in changes:
        is_put = isinstance(change, Put)
        text = splicing.put(text, change.path, change.value) if is_put else splicing.remove(text, change.path)
    return text


@seed(2)
@settings(max_examples=400, deadline=None, database=None)
@given(st.dictionaries(KEYS, VALUES), CHANGES, st.randoms(use_true_random=True))
@pytest.mark.slow
def test_splicing_gives_the_intended_data_and_keeps_every_comment(data, changes, random):
    before = random.choice(["", "\ufeff"]) + untidy(data, random)
    after = spliced(before, changes)
    assert pyjson5.decode(after) == changed(data, changes)
    assert re.findall(r"#\d+", after) == re.findall(r"#\d+", before)
    assert after.startswith("\ufeff") == before.startswith("\ufeff")


@seed(3)
@settings(max_examples=200, deadline=None, database=None)
@given(st.dictionaries(KEYS, VALUES), CHANGES, st.sampled_from([None, 2, "\t"]))
def test_plain_json_stays_plain(data, changes, indent):
    assert json.loads(spliced(json.dumps(data, indent=indent), changes)) == changed(data, changes)


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("", Put(("a",), 1), '{\n  "a": 1\n}\n'),
        ("// mine", Put(("a",), 1), '// mine\n{\n  "a": 1\n}\n'),
        ("{\n\ta: 1 // one\n}", Put(("b", "c"), 2), "{\n\ta: 1, // one\n\tb: {\n\t\tc: 2\n\t}\n}"),
        ("{\r\n  a: 1,\r\n}", Put(("b",), 2), "{\r\n  a: 1,\r\n  b: 2,\r\n}"),
        ("{a: 0x1, a: 'x', b: +.5}", Put(("a",), 2), "{a: 0x1, a: 2, b: +.5}"),
        ("{\n  a: 1,\n  b: 2\n}", Remove(("b",)), "{\n  a: 1\n}"),
        ("{\n  a: {\n    // why\n    c: 1\n  },\n  b: 2\n}", Remove(("a",)), "{\n  // why\n  b: 2\n}"),
    ],
)
def test_the_layout_is_kept(before, change, after):
    assert spliced(before, [change]) == after


KEY = ("plugins", "entries", "brave", "config", "webSearch", "apiKey")
NEW_KEY = [Put(KEY, SECRET)]


def save(changes):
    return Editor(locate(None)).save(changes)


def test_writing_is_private_and_keeps_every_backup(install):
    install.write("\ufeff{\r\n}", mode=0o644)
    [first], between = save(NEW_KEY), install.file.read_bytes()
    [second] = save([Remove(KEY)])
    assert (first.read_bytes(), second.read_bytes()) == ("\ufeff{\r\n}".encode(), between)
    assert between.count(b"\n") == between.count(b"\r\n") > 5
    assert {path: path.stat().st_mode & 0o777 for path in install.files()} == dict.fromkeys(
        [install.file, first, second], 0o600
    )


def test_a_link_stays_a_link(install):
    install.file.symlink_to(real := install.write({}, "../dotfiles/claw.json"))
    save(NEW_KEY)
    assert install.file.is_symlink()
    assert SECRET in real.read_text()


def test_a_value_is_changed_in_the_file_that_holds_it(install):
    install.write(main := "{plugins: {$include: ['a.json', 'b.json']}}")
    holder = install.write(
        "{entries: {brave: {config: {webSearch: {apiKey: 'old'}}}}, enabled: true}", "a.json"
    )
    other = install.write("{entries: {exa: {}}, enabled: false}", "b.json")
    save([*NEW_KEY, Remove(("plugins", "enabled"))])
    assert install.file.read_text() == main
    assert SECRET in holder.read_text()
    assert "enabled" not in holder.read_text() + other.read_text()


@pytest.mark.parametrize(
    ("text", "change", "why"),
    [
        ("{tools: {$include: 'part.json'}}", Remove(("tools",)), "$include line would be lost"),
        ("{plugins: {$include: 'part.json', allow: ['b']}}", Put(("plugins", "allow"), ["a"]), "as intended"),
        ("{tools: 'text'}", Put(("tools", "web"), {}), "tools must be an object"),
    ],
)
def test_an_unsafe_change_is_printed_and_not_made(install, text, change, why):
    install.write(text)
    install.write("{allow: ['a']}", "part.json")
    before = install.files()
    with pytest.raises(ConfigError, match=re.escape(why)) as caught:
        save([*NEW_KEY, change])
    assert str(change) in str(caught.value)
    assert SECRET not in str(caught.value)
    assert install.files() == before


def test_another_writer_is_not_overwritten(install):
    install.write({})
    editor = Editor(locate(None))
    install.write("{theirs: 1}")
    with pytest.raises(ConfigError, match="Another program"):
        editor.save(NEW_KEY)
    assert install.files() == {install.file: b"{theirs: 1}"}


def test_a_full_disk_leaves_nothing_behind(install, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    install.write("{}")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(ConfigError, match="No space left"):
        save(NEW_KEY)
    assert install.files() == {install.file: b"{}"}
