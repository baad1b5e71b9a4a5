"""Small Office files, built from their parts."""

import io
import string
import zipfile

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
TYPES = {
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
}


def docx(*runs):
    """One paragraph. A run is its text, or its text and the XML of its properties."""
    runs = [(run, "") if isinstance(run, str) else run for run in runs]
    body = (
        "".join(f'<r><rPr>{style}</rPr><t xml:space="preserve">{text}</t></r>' for text, style in runs)
        .replace("<", "<w:")
        .replace("<w:/", "</w:")
    )
    namespace = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"'
    xml = f"<w:document {namespace}><w:body><w:p>{body}</w:p></w:body></w:document>"
    return _package("docx", "word/document.xml", xml, {})


def word(body, **parts):
    """A document from the XML of its body and of other parts, in which `w:` and `m:` are known."""
    namespaces = (
        f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" xmlns:m="{_SCHEMAS}/officeDocument/2006/math"'
    )
    others = {f"{name}.xml": f"<w:{name} {namespaces}>{xml}</w:{name}>" for name, xml in parts.items()}
    return _package(
        "docx", "word/document.xml", f"<w:document {namespaces}><w:body>{body}</w:body></w:document>", others
    )


def archive(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for path, content in members.items():
            file.writestr(path, content)
    return buffer.getvalue()


def xlsx(sheets, hidden=(), format="General"):
    """`sheets` maps a name to its rows, or to their XML. `format` is that of the cells with `s="1"`."""
    namespace = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
    listed, parts = "", {}
    for number, (name, rows) in enumerate(sheets.items(), 1):
        state = "hidden" if name in hidden else "visible"
        listed += f'<sheet name="{name}" sheetId="{number}" state="{state}" r:id="rId{number}"/>'
        data = rows if isinstance(rows, str) else "".join(_row(line, row) for line, row in enumerate(rows, 1))
        parts[f"worksheets/sheet{number}.xml"] = (
            f"<worksheet {namespace}><sheetData>{data}</sheetData></worksheet>"
        )
    parts["styles.xml"] = (
        f'<styleSheet {namespace}><numFmts><numFmt numFmtId="164" formatCode="{format}"/></numFmts>'
        '<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>'
    )
    xml = f'<workbook {namespace} xmlns:r="{_RELATION}"><sheets>{listed}</sheets></workbook>'
    return _package("xlsx", "xl/workbook.xml", xml, parts, "worksheet")


def pptx(*texts, hidden=()):
    """One slide for each text. That of an empty text is blank."""
    namespaces = f'xmlns:p="{_SCHEMAS}/presentationml/2006/main" xmlns:a="{_SCHEMAS}/drawingml/2006/main"'
    shape = "<p:sp><p:txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></p:txBody></p:sp>"
    slide = f"<p:sld {namespaces} show='{{:d}}'><p:cSld><p:spTree>{{}}</p:spTree></p:cSld></p:sld>"
    parts = {
        f"slides/slide{number}.xml": slide.format(text not in hidden, text and shape.format(text))
        for number, text in enumerate(texts, 1)
    }
    listed = "".join(f'<p:sldId id="{256 + n}" r:id="rId{n + 1}"/>' for n in range(len(texts)))
    ids = f"<p:sldIdLst>{listed}</p:sldIdLst>"
    xml = f'<p:presentation {namespaces} xmlns:r="{_RELATION}">{ids}</p:presentation>'
    return _package("pptx", "ppt/presentation.xml", xml, parts, "slide")


def _row(line, values):
    cells = (
        f'<c r="{column}{line}" t="inlineStr"><is><t>{value}</t></is></c>'
        if isinstance(value, str)
        else f'<c r="{column}{line}"><v>{value}</v></c>'
        for column, value in zip(string.ascii_uppercase, values, strict=False)
        if value is not None
    )
    return f'<row r="{line}">{"".join(cells)}</row>'


def _relations(kind, targets):
    def kind_of(target):
        return kind if "/" in target else target.removesuffix(".xml")

    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATION}/{kind_of(target)}" Target="{target}"/>'
        for number, target in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def _package(format, main, xml, parts, kind=""):
    folder, name = main.split("/")
    override = f'<Override PartName="/{main}" ContentType="{TYPES[format]}.main+xml"/>'
    members = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{override}</Types>',
        "_rels/.rels": _relations("officeDocument", [main]),
        main: xml,
        f"{folder}/_rels/{name}.rels": _relations(kind, parts),
        **{f"{folder}/{path}": part for path, part in parts.items()},
    }
    return archive(members)
