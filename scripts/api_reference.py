"""Print docs/api.md, the API reference, from the docstrings of the public names."""

import ast
import inspect
import re
import textwrap
from importlib import import_module
from pathlib import Path

PACKAGES = {
    "openclaw_tools": "The client, its outputs and the tools for any framework.",
    "openclaw_tools.providers": "What a [provider](adding-a-provider.md) is written with.",
    "openclaw_tools.testing": "The [sandbox](testing.md) and the provider contract.",
    "langchain_openclaw": "The [LangChain](langchain.md) integration.",
    "llama_index.tools.openclaw": "The [LlamaIndex](llamaindex.md) integration.",
}
FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef


def definition(module, name):
    """The file and the statement that define a name, and the statement after it, following imports."""
    path = inspect.getsourcefile(import_module(module))
    tree = ast.parse(Path(path).read_text("utf-8"))
    for node, following in zip(tree.body, [*tree.body[1:], None], strict=True):
        targets = [target.id for target in getattr(node, "targets", ()) if isinstance(target, ast.Name)]
        if name in (getattr(node, "name", None), *targets):
            return path, node, following
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    sources = {alias.name: node.module for node in imports for alias in node.names}
    return definition(sources.get(name) or sources["*"], name)


def note_in(node):
    """The text of a docstring that stands under an assignment."""
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return " ".join(node.value.value.split()) if is_text else ""


def prose(docstring):
    """A docstring in Google's style, as Markdown."""
    lead, *sections = re.split(r"(?m)^(Args|Attributes|Example):\n", docstring or "")
    parts = [lead.strip()]
    for heading, body in zip(sections[::2], sections[1::2], strict=True):
        body = textwrap.dedent(body).strip()
        if heading == "Example":
            parts.append(f"```pycon\n{body}\n```")
        else:
            entries = (" ".join(entry.split()).partition(": ") for entry in re.split(r"\n(?=\S)", body))
            parts.append(
                "\n".join(f"- `{names.replace(', ', '`, `')}`: {text}" for names, _, text in entries)
            )
    return "\n\n".join(filter(None, parts))


def signature(name, function):
    arguments = re.sub(r"^(self|cls)(, |$)", "", ast.unparse(function.args))
    result = (
        f" -> {ast.unparse(function.returns)}" if function.returns and function.name != "__init__" else ""
    )
    text = f"{'async ' if isinstance(function, ast.AsyncFunctionDef) else ''}{name}({arguments}){result}"
    unbroken = re.sub(r"(?<!,) ", "\0", text)  # lines end only after a comma
    return "```text\n" + textwrap.fill(unbroken, 110, subsequent_indent="    ").replace("\0", " ") + "\n```"


def members(cls):
    fields, methods = [], []
    for node, following in zip(cls.body, [*cls.body[1:], None], strict=True):
        if isinstance(node, ast.AnnAssign) and note_in(following):
            fields.append(f"- `{node.target.id}`: {note_in(following)}")
        elif isinstance(node, FUNCTIONS) and not node.name.startswith("_"):
            docstring = ast.get_docstring(node)
            if not docstring or docstring.startswith(("The async version", "Internal:")):
                continue
            if "property" in ast.unparse(node).partition("def ")[0]:
                fields.append(f"- `{node.name}`: {' '.join(docstring.split())}")
            else:
                methods += [signature(f"{cls.name}.{node.name}", node), prose(docstring)]
    return ["\n".join(fields), *methods]


def entry(name, node, following):
    if isinstance(node, FUNCTIONS):
        return [signature(name, node), prose(ast.get_docstring(node))]
    if isinstance(node, ast.ClassDef):
        constructors = [
            signature(name, part) for part in node.body if getattr(part, "name", "") == "__init__"
        ]
        return [*constructors, prose(ast.get_docstring(node)), *members(node)]
    return [f"```text\n{name} = {ast.unparse(node.value)}\n```", note_in(following)]


def reference():
    parts = [
        "# API reference",
        "`make docs` makes this page from the docstrings. Each call of `WebClient` has an "
        "async version whose name starts with `a`.",
    ]
    described = set()
    for package, summary in PACKAGES.items():
        parts += [f"## `{package}`", summary]
        for name in sorted(import_module(package).__all__, key=str.lower):
            path, node, following = definition(package, name)
            if (path, name) not in described:
                described.add((path, name))
                parts += [f"### `{name}`", *entry(name, node, following)]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
