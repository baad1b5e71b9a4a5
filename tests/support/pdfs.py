"""Small PDFs, built from their parts."""

import re
import zlib

PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q "


def plain_pdf(*pages, title=""):
    """A PDF with one page for each text. Lines are Latin-1."""
    return _assemble([_lines(text) for text in pages], title)


def drawn_pdf(*pages, rotate=0, outline=(), fields=(), unicode=None):
    """A PDF with one page for each content stream, such as `at(...)` and `PICTURE` make.

    `outline` has a title, a page's index and a list of the same for each entry. `fields` are the entries of
    each form field's dictionary. `unicode` maps letters to the UTF-16, in hex, that their glyphs stand for.
    """
    return _assemble(pages, "", rotate=rotate, outline=outline, fields=fields, unicode=unicode)


def at(x, y, *parts, font="F1"):
    """Draw text from a point. A part is a string, or `(text, size, rise)`. `font` may be "Bold" or "Code".

    The font "Nameless" stands for a bitmap font whose letters are all of one width.
    """
    parts = [(part, 12, 0) if isinstance(part, str) else part for part in parts]
    shown = " ".join(f"/{font} {size} Tf {rise} Ts {_string(text)} Tj" for text, size, rise in parts)
    return f"BT {x} {y} Td {shown} ET "


def rule(x1, y1, x2, y2):
    return f"{x1} {y1} m {x2} {y2} l S "


def _lines(text):
    shown = " ".join(f"{_string(line)} Tj T*" for line in text.splitlines())
    return f"BT /F1 12 Tf 14 TL 72 720 Td {shown} ET"


def broken_pdf():
    """A PDF cut off before its first page."""
    return plain_pdf("Lost")[:60]


def encrypted_pdf():
    """A PDF whose keys the empty password does not match."""
    key = "ab" * 32
    encryption = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >> /ID [<01> <01>]"
    return _assemble([_lines("Secret")], "", encryption)


def inflating_pdf():
    """A few kilobytes whose one page unpacks to 600 MB."""
    packer = zlib.compressobj(1)
    once = b"".join(packer.compress(b" " * 10**6) for _ in range(600)) + packer.flush()
    twice = zlib.compress(once)
    stream = b"<< /Filter [/FlateDecode /FlateDecode] /Length %d >>\nstream\n%s\nendstream" % (
        len(twice),
        twice,
    )
    return (
        re.sub(rb"(?s)<< /Length.*endstream", lambda _: stream, plain_pdf("x")).partition(b"xref")[0]
        + b"trailer << /Root 1 0 R >>"
    )


def _string(text):
    return f"<{text.encode('latin-1').hex()}>"


def _add_outline(objects, entries):
    """Add the objects of an outline's entries, and return a reference to the first."""
    if not entries:
        return "null"
    (title, page, children), *rest = entries
    links = f"/First {_add_outline(objects, children)} /Next {_add_outline(objects, rest)}"
    objects.append(f"<< /Title {_string(title)} /Dest [{5 + 2 * page} 0 R /Fit] {links} >>")
    return f"{len(objects)} 0 R"


def _assemble(pages, title, trailer="", rotate=0, outline=(), fields=(), unicode=None):
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /Rotate {rotate} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        f"<< /Title {_string(title)} >>",
    ]
    fonts = "".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{base} >>"
        for name, base in [("Bold", "Helvetica-Bold"), ("Code", "Courier")]
    )
    fonts += f"/Nameless << /Type /Font /Subtype /Type1 /FirstChar 0 /Widths [{'600 ' * 128}] >>"
    widgets = " ".join(f"{5 + 2 * len(pages) + index} 0 R" for index in range(len(fields)))
    for stream in pages:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Annots [{widgets}]"
            f" /Resources << /Font << /F1 3 0 R {fonts} >> >>"
            f" /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    objects += [f"<< /Type /Annot /Subtype /Widget /T (f{n}) {field} >>" for n, field in enumerate(fields)]
    if fields:
        objects[0] = objects[0].replace(">>", f"/AcroForm << /Fields [{widgets}] >> >>")
    if unicode:
        pairs = " ".join(f"{_string(letter)} <{codes}>" for letter, codes in unicode.items())
        table = f"{len(unicode)} beginbfchar {pairs} endbfchar"
        objects.append(f"<< /Length {len(table)} >>\nstream\n{table}\nendstream")
        objects[2] = objects[2].replace(">>", f"/ToUnicode {len(objects)} 0 R >>")
    if outline:
        objects[0] = objects[0].replace(">>", f"/Outlines << /First {_add_outline(objects, outline)} >> >>")
    body = "%PDF-1.4\n"
    index = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    dictionary = f"<< /Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R {trailer} >>"
    return f"{body}{index}trailer\n{dictionary}\nstartxref\n{len(body)}\n%%EOF\n".encode()
