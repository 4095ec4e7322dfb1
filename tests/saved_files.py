"""A table in each of the forms that Excel saves."""

import pandas as pd

EXCEL_FORMS = ("cp1252", "utf-16", "utf-8-sig", "xlsx")


def save_as(path, rows, form):
    """Write `rows` of values. Strings are text cells, and numbers are numeric cells."""
    table = pd.DataFrame(rows, dtype=object)
    if form == "xlsx":
        with path.open("wb") as file:
            table.to_excel(file, header=False, index=False, engine="openpyxl")
    else:
        delimiter = {"cp1252": ";", "utf-16": "\t"}.get(form, ",")
        table.to_csv(path, sep=delimiter, header=False, index=False, encoding=form, lineterminator="\r\n")
    return path
