"""Against a loopback mirror. Where the real files are not at hand, synthetic ones stand in."""

import hashlib
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from conftest import refusal, run_json, said, serving, write

import stylecode
from stylecode.datasets import aci


def name(number):
    return f"D2N{number:03}"


def notes_file(number):
    return f'dataset,encounter_id,dialogue,note\nx,{name(number)},hi,"Synthetic,\nnote"\n'


STAND_INS = {
    **dict(zip(aci.RELEASES[0].hashes, map(notes_file, (1, 68, 88, 128, 168)), strict=True)),
    **{
        f"code_{split}.csv": f"Document ID,ICD10,Description\n{name(number)},I10,BP\n"
        for split, number in (("train", 1), ("valid", 68), ("test", 88))
    },
    "text.csv": "aci_doc_id,Document ID,medical_record_text\n"
    "train_1,p,x\ntest_1,q,x\ntest_41,r,x\n",
    "diagnosis.csv": "Start,End,Diagnosis,ICD10,Document ID\n"
    "0,1,BP,I10,p\n0,1,BP,I10,q\n2,3,x,R05.9,q\n",
    "text_holdout.csv": "Document ID,medical_record_text,aci_doc_id\np,x,val_1\n",
    "diagnosis_holdout.csv": "Document ID,ICD10,Diagnosis,Start,End\np,Z23,Shot,0,1\n",
}


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    def start(real=()):
        """Real files keep their published hashes."""
        for file, content in STAND_INS.items():
            write(f"mirror/{file}", content)
        hashes = {
            file: hashlib.sha256(text.encode()).hexdigest() for file, text in STAND_INS.items()
        }
        for path in real:
            write(f"mirror/{path.name}", path.read_bytes())
            del hashes[path.name]
        releases = [
            replace(each, hashes={file: hashes.get(file, own) for file, own in each.hashes.items()})
            for each in aci.RELEASES
        ]
        monkeypatch.setattr(aci, "RELEASES", releases)
        return serving(partial(Quiet, directory=Path("mirror").resolve()))

    return start


def test_notes_and_codes_by_split(mirror):
    with mirror() as address:
        text = said("fetch", "aci", "--mirror", address)
    assert all(part in text for part in ("5 encounters", "CC BY 4.0", "CC BY-NC-ND 4.0", "1 note"))
    assert Path("aci/aci_m_valid.csv").read_text() == f"encounter_id,code\n{name(68)},Z23\n"
    assert stylecode.agree("aci/aci_y_test.csv", "aci/aci_m_test.csv").jaccard == 0.5


@pytest.mark.parametrize(
    ("damage", "words"), [(Path.unlink, "404"), (partial(write, content="x"), "hash")]
)
def test_a_bad_download_leaves_nothing(mirror, damage, words):
    with mirror() as address:
        damage(Path("mirror/text_holdout.csv"))
        assert words in refusal("fetch", "aci", "--mirror", address)
    assert not Path("aci").exists()


def test_the_real_files_match_their_hashes_and_join(mirror, reference):
    """Only ACI-Y's train file is a stand-in."""
    real = [*reference.glob("aci-bench/*.csv")]
    real += [reference / "aci-y" / f"code_{split}.csv" for split in ("valid", "test")]
    real += [reference / "aci-m" / file for file in aci.RELEASES[2].hashes]
    with mirror(real) as address:
        assert run_json("fetch", "aci", "--mirror", address)["encounters"] == 207
    rows = [row for path in Path("aci").glob("aci_m_*") for row in path.read_text().split()[1:]]
    assert sorted(rows) == sorted((reference / "aci-m" / "codes.csv").read_text().split()[1:])
    teams = stylecode.agree("aci/aci_y_test.csv", "aci/aci_m_test.csv")
    assert (teams.encounters, teams.jaccard) == pytest.approx((117, 0.725865), abs=1e-6)
    predictions = reference / "aci-predictions" / "gpt-5-mini.jsonl"
    assert stylecode.score("aci/aci_y_test.csv", predictions).counts.tp == 157
    assert run_json("run", "experiment", "--dry-run")["calls"] > 120 * 4 * 7
