"""Writes the files beside it that carry the marks of real ones: codes, merged cells, other byte orders.

Needs pandas, pyreadstat, openpyxl, XlsxWriter, xlwt and odfpy. All the values are invented.
"""

import datetime
import struct
import zipfile
from pathlib import Path

import pandas as pd
import pyreadstat
import xlsxwriter
import xlwt
from odf import opendocument, table, text

HERE = Path(__file__).parent
DAY = 86400.0
MARCH_2020 = 18322  # Days since 1970.
CODES = pd.DataFrame(
    {
        "y": [1.5, 2.5, 2.0, 4.5, 3.0, 6.5],
        "hours": [3, 8, -99, 5, 6, 4],
        "age": [20, 45, 99, 70, 88, 31],
        "ladder": [0, 7, 8, 9, 10, 8],
        "room": [1, 2, 4, 3, 1, 4],
        "copies": [1, 2, 1, 3, 1, 2],
        "ward": [10, 20, 30, 90, 10, 20],
    }
)
CODE_LABELS: dict[str, dict[float, str]] = {
    "hours": {-99: "Refused"},
    "age": {99: "Don't know"},
    "ladder": {0: "worst", 10: "best"},
    "room": {1: "North", 2: "South", 3: "East"},
    "ward": {10: "A", 20: "B", 30: "C"},
}


def write_codes() -> None:
    measures = {"room": "nominal", "ward": "nominal", "hours": "nominal", "ladder": "ordinal"}
    pyreadstat.write_sav(CODES, HERE / "codes.sav", variable_value_labels=CODE_LABELS, variable_measure=measures)
    pyreadstat.write_dta(CODES, HERE / "codes.dta", variable_value_labels=CODE_LABELS)


def write_dates() -> None:
    seconds = (MARCH_2020 + 141428) * DAY
    spss = pd.DataFrame({"day": [seconds, 99, 0, seconds + DAY], "moment": [seconds + 3600, 99, 0, seconds + DAY]})
    pyreadstat.write_sav(
        spss,
        HERE / "dates.sav",
        variable_format={"day": "EDATE10", "moment": "DATETIME20"},
        missing_ranges={"day": [99], "moment": [{"lo": 90, "hi": 100}]},
    )
    days = [MARCH_2020 + 3653, -999, -21914, MARCH_2020 + 3654]
    stata = pd.DataFrame({"day": days, "moment": [day * DAY * 1000 for day in days]})
    pyreadstat.write_dta(stata, HERE / "dates.dta", variable_format={"day": "%-td", "moment": "%-tc"})


def write_encodings() -> None:
    places = pd.DataFrame({"town": ["Łódź", "Åre"], "size": [1, 2]})
    labels: dict[str, dict[float, str]] = {"size": {1: "duże", 2: "små"}}
    pyreadstat.write_dta(places, HERE / "utf8_117.dta", version=13, column_labels={"town": "Città"}, variable_value_labels=labels)
    long = pd.DataFrame({"essay": ["é" * 300 + "a", "é" * 300 + "b", "skip"], "after": [1.0, 2.0, 3.0]})
    pyreadstat.write_sav(long, HERE / "long_strings.sav", row_compress=True)


def spss_by_hand(order: str, compressed: bool) -> bytes:
    """No library writes big-endian files, or ones that record no encoding. pyreadstat reads these."""

    def integers(*values: int) -> bytes:
        return struct.pack(f"{order}{len(values)}i", *values)

    def number(value: float) -> bytes:
        return struct.pack(f"{order}d", value)

    def variable(name: bytes, width: int, *missing: bytes) -> bytes:
        style = 0x050802 if width == 0 else 0x010000 | max(width, 0) << 8
        return integers(2, width, 0, len(missing), style, style) + name.ljust(8) + b"".join(missing)

    def labels(slot: int, *entries: tuple[bytes, bytes]) -> bytes:
        listed = b"".join(code.ljust(8) + bytes([len(label)]) + label.ljust(7) for code, label in entries)
        return integers(3, len(entries)) + listed + integers(4, 1, slot)

    file = b"$FL2" + b"@(#) SPSS DATA FILE".ljust(60) + integers(2, 5, compressed, 0, 3) + number(100)
    file += b"01 Jan 2000:00:00".ljust(84)
    file += variable(b"Y", 0, number(-9)) + variable(b"TOWN", 9) + variable(b"", -1) + variable(b"SEX", 0) + variable(b"ARM", 1)
    file += labels(4, (number(1), b"girl"), (number(2), b"boy")) + labels(5, (b"c", b"control"), (b"d", b"drug"))
    file += integers(999, 0)
    for y, town, sex, arm in [(1.25, "Łódź", 1, b"c"), (-9, "Białystok", 2, b"d"), (-1.7976931348623157e308, "Łódź", 2, b"c")]:
        name = town.encode("cp1250").ljust(16)
        if compressed:
            codes = [255 if y < -1e300 else 253, 253, 254 if name[8:].isspace() else 253, 100 + sex, 253, 0, 0, 0]
            slots = [number(y), name[:8], name[8:], b"", arm.ljust(8)]
            file += bytes(codes) + b"".join(slot for code, slot in zip(codes[:5], slots, strict=True) if code == 253)
        else:
            file += number(y) + name + number(sex) + arm.ljust(8)
    return file


# A title over a header of two rows, groups merged downwards, a value merged across, and a note.
SHEET: list[list[str | float | None]] = [
    ["Reading tests", None, None, None],
    ["school", "Scores", None, "hours"],
    [None, "pre", "post", None],
    ["North", 1, 2, 0.5],
    [None, 3, "#N/A", 1.0625],
    ["South", 5, None, 0.25],
    [None, "#DIV/0!", 8, 2],
    ["Collected in spring", None, None, None],
]
MERGED = [(0, 0, 0, 3), (1, 2, 0, 0), (1, 1, 1, 2), (1, 2, 3, 3), (3, 4, 0, 0), (5, 6, 0, 0), (5, 5, 1, 2), (7, 7, 0, 3)]
ERRORS = {"#N/A": 0x2A, "#DIV/0!": 0x07}
CELLS = [(row, column, value) for row, line in enumerate(SHEET) for column, value in enumerate(line) if value is not None]


def is_time(row: int, column: int) -> bool:
    return column == 3 and row > 2


def write_xlsx() -> None:
    with xlsxwriter.Workbook(HERE / "merged.xlsx") as book:
        sheet, clock = book.add_worksheet(), book.add_format({"num_format": "h:mm"})
        for top, bottom, left, right in MERGED:
            sheet.merge_range(top, left, bottom, right, "")
        for row, column, value in CELLS:
            if value in ERRORS:
                sheet.write_formula(row, column, "=NA()", None, value)
            else:
                sheet.write(row, column, value, clock if is_time(row, column) else None)
    with xlsxwriter.Workbook(HERE / "uncalculated.xlsx") as book:
        sheet, date = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.write_row(0, 0, ["score", "double", "less", "day"])
        for row, day in [(1, datetime.date(2020, 3, 1)), (2, 9999)]:
            sheet.write_row(row, 0, [row, f"=2*A{row + 1}"])
            sheet.write_formula(row, 2, f"=A{row + 1}-1", None, row - 1)
            sheet.write(row, 3, day, date)


def write_xls() -> None:
    book = xlwt.Workbook()
    sheet = book.add_sheet("Tests", cell_overwrite_ok=True)
    for area in MERGED:
        sheet.merge(*area)
    for row, column, value in CELLS:
        if value in ERRORS:
            sheet.row(row).set_cell_error(column, ERRORS[value])
        else:
            sheet.write(row, column, value, xlwt.easyxf(num_format_str="h:mm" if is_time(row, column) else "General"))
    book.save(str(HERE / "merged.xls"))


def write_ods() -> None:
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Tests & marks")
    spans = {(top, left): (bottom - top + 1, right - left + 1) for top, bottom, left, right in MERGED}
    for row, line in enumerate(SHEET):
        cells = table.TableRow()
        for column, value in enumerate(line):
            if value is None:
                cell = table.CoveredTableCell()
            elif isinstance(value, str):
                cell = table.TableCell(valuetype="string")
                cell.addElement(text.P(text=value))
            elif is_time(row, column):
                cell = table.TableCell(valuetype="time", timevalue=f"PT{int(value * 24)}H{int(value * 1440 % 60)}M00S")
            else:
                cell = table.TableCell(valuetype="float", value=value)
            if (row, column) in spans:
                cell.setAttribute("numberrowsspanned", spans[row, column][0])
                cell.setAttribute("numbercolumnsspanned", spans[row, column][1])
            cells.addElement(cell)
        sheet.addElement(cells)
    book.spreadsheet.addElement(sheet)
    book.save(HERE / "merged.ods")


def write_xlsb() -> None:
    """No library writes this format. The records are those of [MS-XLSB], section 2.4."""

    def record(kind: int, body: bytes = b"") -> bytes:
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def wide(words: str) -> bytes:
        return struct.pack("<I", len(words)) + words.encode("utf-16le")

    sheet = record(129) + record(148, struct.pack("<4I", 0, 7, 0, 3)) + record(145)
    for row, column, value in CELLS:
        sheet += record(0, struct.pack("<I13x", row))
        start = struct.pack("<II", column, 0)
        if isinstance(value, str):
            sheet += record(3, start + bytes([ERRORS[value]])) if value in ERRORS else record(6, start + wide(value))
        else:
            sheet += record(5, start + struct.pack("<d", value))
    sheet += record(146) + record(177, struct.pack("<I", len(MERGED)))
    sheet += b"".join(record(176, struct.pack("<4I", *area)) for area in MERGED) + record(178) + record(130)
    listed = record(156, struct.pack("<II", 0, 1) + wide("rId1") + wide("Tests"))
    schemas = "http://schemas.openxmlformats.org"
    links = f'<Relationships xmlns="{schemas}/package/2006/relationships"><Relationship Id="rId1" Type="{schemas}/officeDocument/2006/relationships/%s" Target="%s"/></Relationships>'
    with zipfile.ZipFile(HERE / "merged.xlsb", "w") as book:
        book.writestr("_rels/.rels", links % ("officeDocument", "xl/workbook.bin"))
        book.writestr("xl/_rels/workbook.bin.rels", links % ("worksheet", "worksheets/sheet1.bin"))
        book.writestr("xl/workbook.bin", record(131) + record(143) + listed + record(144) + record(157, bytes(26)) + record(132))
        book.writestr("xl/worksheets/sheet1.bin", sheet)


def write_qualtrics() -> None:
    rows = [["ResponseId", "Q1"], ["Response ID", "How many hours?"], ["R_1", 7], ["R_2", 9]]
    pd.DataFrame(rows).to_excel(HERE / "qualtrics.xlsx", header=False, index=False)


if __name__ == "__main__":
    write_codes()
    write_dates()
    write_encodings()
    (HERE / "big_endian.sav").write_bytes(spss_by_hand(">", compressed=False))
    (HERE / "big_endian_packed.sav").write_bytes(spss_by_hand(">", compressed=True))
    (HERE / "little_endian.sav").write_bytes(spss_by_hand("<", compressed=True))
    write_xlsx()
    write_xls()
    write_ods()
    write_xlsb()
    write_qualtrics()
