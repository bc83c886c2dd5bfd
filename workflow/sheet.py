"""The workflow's sample sheets. They are read here, not by ctfrac, because a cloud job does not see their files."""

import csv
import hashlib
import re
from collections import Counter
from pathlib import Path

from snakemake.exceptions import WorkflowError

Row = dict[str, str]
FILE_COLUMNS = ("file", "normal")
# As ctfrac reads a sheet: the other names of the column of normals, and the cells there that name no file.
NORMAL_NAMES = {"matchednormal", "normalfile", "normalpath", "normalbam", "buffycoat"}
NO_NORMAL = {"na", "n/a", "#n/a", "nan", "null", "none", ".", "-", "yes", "no", "y", "n", "true", "false", "0", "1"}


def file_stem(name: str) -> str:
    """A name that is safe in a path and a wildcard. The digest tells apart names that would otherwise collide."""
    return f"{re.sub('[^A-Za-z0-9]+', '_', name)[:60]}.{hashlib.sha256(name.encode()).hexdigest()[:10]}"


def read_sheet(path: Path) -> dict[str, Row]:
    """The rows by the file stems of their samples, with each file's path from the working directory."""
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            lines = csv.reader(file, delimiter="," if path.suffix.lower() == ".csv" else "\t")
            table = [[cell.strip() for cell in cells] for cells in lines if "".join(cells).strip()]
    except (OSError, UnicodeDecodeError, csv.Error) as cause:
        raise WorkflowError(f"{path}: cannot be read as UTF-8 text: {cause}") from None
    header = [name.lower() for name in table[0]] if table else []
    header = ["normal" if re.sub("[^a-z]", "", name) in NORMAL_NAMES else name for name in header]
    if not {"sample", "file"} <= set(header) or len(table) < 2:
        raise WorkflowError(
            f"{path}: give a first row that names the columns sample and file, then a row per sample, "
            "separated by commas in a .csv file and by tabs in any other"
        )
    rows = [dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)) for cells in table[1:]]
    rows = [row | {"normal": ""} if row.get("normal", "").lower() in NO_NORMAL else row for row in rows]
    faults = [
        f"the row {list(row.values())} lacks a sample or a file" for row in rows if "" in (row["sample"], row["file"])
    ]
    names = Counter(row["sample"] for row in rows if row["sample"])
    faults += [
        f"the sample {name!r} has {count} rows; give each its own name" for name, count in names.items() if count > 1
    ]
    files = [row[column] for row in rows for column in FILE_COLUMNS if "{" in row.get(column, "")]
    faults += [f"Snakemake would take the braces in {file!r} for a wildcard; rename the file" for file in files]
    if faults:
        raise WorkflowError("\n".join(f"{path}: {fault}" for fault in faults))
    for row in rows:
        row.update({column: str(path.parent / row[column]) for column in FILE_COLUMNS if row.get(column)})
    return {file_stem(row["sample"]): row for row in rows}


def normals_of(rows: dict[str, Row]) -> dict[str, Row]:
    """A row for each matched normal, by a file stem of its own."""
    return {file_stem(row["normal"]): {"file": row["normal"]} for row in rows.values() if row.get("normal")}


def write_counted_sheet(rows: dict[str, Row], folder: str, path: Path) -> None:
    """Writes a sheet for ctfrac, in which each file is the sample's wig in `folder`, beside the sheet.

    The other columns go to ctfrac as they were typed.
    """
    counted = [row | {"file": f"{folder}/{stem}.wig"} for stem, row in rows.items()]
    for row in counted:
        if row.get("normal"):
            row["normal"] = f"normals/{file_stem(row['normal'])}.wig" if folder == "samples" else ""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(counted[0]), delimiter="\t")
        writer.writeheader()
        writer.writerows(counted)
