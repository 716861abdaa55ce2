"""Writes the binary files beside it, with libraries that share no code with tierfit's readers.

Needs pandas, pyreadstat, openpyxl, xlwt and odfpy. The six pupils are invented.
"""

import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import xlwt

HERE = Path(__file__).parent
PUPILS = pd.DataFrame(
    {
        "score": [10.1, 12.5, None, 9.25, 14.0, 11.75],
        "sex": [2, 1, 1, 2, 9, 1],
        "trust": [1, 2, 3, 5, 98, 4],
        "school": ["01", "1", "01", "Åre", "Åre", "1"],
        "tested": [datetime.date(2020, 3, day) for day in range(1, 7)],
    }
)
COLUMN_LABELS = {"score": "Reading score", "sex": "Sex of pupil"}
VALUE_LABELS = {"sex": {1: "girl", 2: "boy", 9: "refused"}, "trust": {1: "none", 5: "full"}}


def write_spss() -> None:
    for name in ("pupils.sav", "pupils.zsav"):
        pyreadstat.write_sav(
            PUPILS,
            HERE / name,
            column_labels=COLUMN_LABELS,
            variable_value_labels=VALUE_LABELS,
            missing_ranges={"sex": [9], "trust": [{"lo": 97, "hi": 99}]},
            compress=name.endswith("zsav"),
            row_compress=name.endswith(".sav"),
        )


def write_stata() -> None:
    pupils = PUPILS.astype({"score": "float32", "tested": "datetime64[ns]"})
    pupils = pupils.replace({"sex": {9: None}, "trust": {98: None}})
    for release in (114, 118):
        pupils.astype({"sex": float, "trust": float}).to_stata(
            HERE / f"pupils_{release}.dta",
            version=release,
            write_index=False,
            convert_dates={"tested": "td"},
            convert_strl=["school"] if release == 118 else None,
            variable_labels=COLUMN_LABELS,
            value_labels=VALUE_LABELS,
            time_stamp=datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC),
        )


def write_workbooks() -> None:
    rows = [list(PUPILS), *PUPILS.astype(object).where(PUPILS.notna(), None).to_numpy().tolist()]
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active.append(["score is out of 20"])
    sheet = book.create_sheet("Spring")
    for row in (["Reading tests"], [], *rows):
        sheet.append([None, *row])
    sheet["XFD1048576"].number_format = "0.0"
    sheet = book.create_sheet("Autumn")
    for row in (["score", "school"], [7.5, "01"], ["8.5", "1"], ["#DIV/0!", "1"]):
        sheet.append(row)
    book.save(HERE / "pupils.xlsx")

    old = xlwt.Workbook()
    sheet = old.add_sheet("Spring")
    for line, row in enumerate(rows):
        for place, value in enumerate(row):
            style = "yyyy-mm-dd" if isinstance(value, datetime.date) else "General"
            sheet.write(line, place, value, xlwt.easyxf(num_format_str=style))
    old.save(str(HERE / "pupils.xls"))
    pd.DataFrame(rows).to_excel(HERE / "pupils.ods", header=False, index=False)


def write_misleading() -> None:
    labels = {"children": {1: "0", 2: "1", 3: "2", 4: "3+"}}
    pyreadstat.write_sav(pd.DataFrame({"children": [1, 2, 3, 4]}), HERE / "children.sav", variable_value_labels=labels)
    book = openpyxl.Workbook()
    for row in (["score", "double"], [1, 2], [2, "=2*A3"]):
        book.active.append(row)
    book.save(HERE / "unsaved.xlsx")


if __name__ == "__main__":
    write_spss()
    write_stata()
    write_workbooks()
    write_misleading()
