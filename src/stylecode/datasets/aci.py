"""The public ACI data: where it is, and how its files become notes and codes by split."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from stylecode import progress
from stylecode.core.result import Note
from stylecode.errors import InputError, counted, quoted


@dataclass(frozen=True)
class Release:
    name: str
    credit: str
    licence: str
    address: str  # with {} for a file's name
    hashes: dict[str, str]  # SHA-256


RELEASES = (
    Release(
        "ACI-Bench",
        "Yim et al., Scientific Data 2023",
        "CC BY 4.0",
        "https://raw.githubusercontent.com/wyim/aci-bench/"
        "b909b2bb9cf1d19de08df15cddde7bd0179665e4/data/challenge_data/{}",
        {
            "train.csv": "6c778d4ac5e6cc6f1964786f9286e8d765c210f22ed6b57f83aff8497409cea4",
            "valid.csv": "6629e89e3fb409d2b3eceab60dc7b32fe1d3fb8d4e07795039284965522aa4d0",
            "clinicalnlp_taskB_test1.csv": (
                "5cc4008e68545f84913744a8e493a58bdf17ba7e1b7a0be46d6943d6bfca9471"
            ),
            "clinicalnlp_taskC_test2.csv": (
                "599e3330a14e25a0e056aee1365ffac7ebe50058f15821eae42a5513c2bb5a4f"
            ),
            "clef_taskC_test3.csv": (
                "d3c18362a42124ea2bd1b2b4b66ba76a11bb123dfdb416471ae3b5924d1428ec"
            ),
        },
    ),
    Release(
        "ACI-Y",
        "expert coders, for Yuan et al., EMNLP Industry 2025",
        "CC BY-NC 4.0: no commercial use",
        "https://raw.githubusercontent.com/amazon-science/"
        "toward-clinical-coding-verification-adaptation/"
        "311f4afea6e6697f748ad23b62e8a0d70772736b/annotation/{}",
        {
            "code_train.csv": "4d5bdaf743cfaad5863b486d9f783ed6b80a15b8a29d55d07fdd28506e89b1fb",
            "code_valid.csv": "443c40ca1931f3257654cefb16ba6f72a75bb44db0f437107eb613d0af29bfad",
            "code_test.csv": "9a443ca6271232b4dc90341a7efa07e6bda49ec7329cec80c1323cb29f232d7f",
        },
    ),
    Release(
        "ACI-M",
        "Baksi et al. (MedCodER), NAACL Industry 2025",
        "CC BY-NC-ND 4.0: no commercial use, and no sharing of derived files",
        "https://zenodo.org/api/records/13308316/files/{}/content",
        {
            "diagnosis.csv": "60dd9f8d57a7fa84c711b1d5f4dc17c7273a0d553e069b783222107aae492106",
            "text.csv": "c869c55854a98a894aa776ad909e0582bc53e4de2f30a77f4d52e41dc52feda5",
            "diagnosis_holdout.csv": (
                "f09fe624e97b6afaa93b1a7552b25e366462dfae0b40d36cb9e6697006f1068b"
            ),
            "text_holdout.csv": "71e6295ce6047d2eb192f1a71d8583c7a8b0ac6f8f05b6035a26072ccba5f957",
        },
    ),
)
_NOTES = {
    "train": ["train.csv"],
    "valid": ["valid.csv"],
    "test": ["clinicalnlp_taskB_test1.csv", "clinicalnlp_taskC_test2.csv", "clef_taskC_test3.csv"],
}
# ACI-M numbers the notes within each split, and ACI-Bench straight through.
_BEFORE = {"train": 0, "val": 67, "test": 87}

Rows = list[tuple[str, ...]]


def download(folder: Path, mirror: str | None) -> None:
    """Put every file in `folder`, checked against its hash. A mirror has them all side by side."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    wanted = [(release, name) for release in RELEASES for name in release.hashes]
    if mirror is not None and not re.match(r"https?://\w", mirror):
        raise InputError("--mirror takes an address that starts with http:// or https://.")
    for done, (release, name) in enumerate(wanted):
        progress.step(f"{release.name} ({release.licence})", done, len(wanted))
        address = f"{mirror.rstrip('/')}/{name}" if mirror else release.address.format(name)
        known = f"sha256:{release.hashes[name]}"
        try:
            pooch.retrieve(
                address, known, name, folder, downloader=pooch.HTTPDownloader(timeout=60)
            )
        except OSError as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"the server answered {status}" if status else "the connection failed"
            raise InputError(
                f"{release.name}, {name}: {cause}. Nothing was written. Try again, or use "
                "--mirror URL with a server that has the files."
            ) from None
        except ValueError:
            raise InputError(
                f"{release.name}, {name}: the download does not match its published hash. "
                "Nothing was written. Try again, or check the mirror's copy."
            ) from None


def by_split(folder: Path) -> tuple[dict[str, Rows], list[Note]]:
    """The rows of each file to write, header first."""
    tables: dict[str, Rows] = {}
    theirs, notes = _aci_m(folder)
    for split, names in _NOTES.items():
        texts = sorted(
            row for name in names for row in _read(folder / name, "encounter_id", "note")
        )
        ids = {row[0] for row in texts}
        ours = sorted(set(_read(folder / f"code_{split}.csv", "Document ID", "ICD10")))
        tables[f"notes_{split}.csv"] = [("encounter_id", "note"), *texts]
        tables[f"aci_y_{split}.csv"] = [("encounter_id", "code"), *ours]
        tables[f"aci_m_{split}.csv"] = [
            ("encounter_id", "code"),
            *(r for r in theirs if r[0] in ids),
        ]
    return tables, notes


def _aci_m(folder: Path) -> tuple[Rows, list[Note]]:
    """Its document ids are opaque, so each diagnosis file is joined to its text file."""
    rows, uncoded = set(), 0
    for part in ("", "_holdout"):
        encounter = {}
        for document, name in _read(folder / f"text{part}.csv", "Document ID", "aci_doc_id"):
            if not (match := re.fullmatch(r"(train|val|test)_(\d+)", name)):
                raise InputError(f"ACI-M, text{part}.csv: {quoted(name)} names no ACI-Bench note.")
            encounter[document] = f"D2N{_BEFORE[match[1]] + int(match[2]):03}"
        coded = list(_read(folder / f"diagnosis{part}.csv", "Document ID", "ICD10"))
        for document, code in coded:
            if document not in encounter:
                raise InputError(f"ACI-M, diagnosis{part}.csv: {quoted(document)} has no text.")
            rows.add((encounter[document], code))
        uncoded += len(encounter.keys() - {document for document, _ in coded})
    message = f"ACI-M: {counted(uncoded, 'note')} without a diagnosis row left out."
    return sorted(rows), [Note("uncoded", uncoded, message)] if uncoded else []


def _read(path: Path, *names: str) -> Iterator[tuple[str, ...]]:
    """These columns of a file whose hash was checked, so whose form is known."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [tuple(row[name].strip() for name in names) for row in csv.DictReader(file)]
    return filter(any, rows)


def as_csv(rows: Sequence[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
