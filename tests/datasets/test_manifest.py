import re
import unicodedata
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from skvoice.datasets import load_manifest

CLEAN = """path,speaker,label,sex,age,G,G_mean
audio/a.wav,007,healthy,F,20,0,0.333
audio/José.wav,S01,pathological,M,66,2,1.667
audio/b.wav,S01,pathological,M,66,3,2.5
audio/c.wav,Zoë,healthy,F,,0,0.0
"""
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";")
AS_PEOPLE_SAVE_IT = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS.replace(".", ",").replace(",wav", ".wav"),
    "quoted decimal commas": re.sub(r"(\d)\.(\d+)", r'"\1,\2"', CLEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Voice study, spring\nFile:,list.csv\n\n" + CLEAN,
    "separator hint": "sep=;\n" + SEMICOLONS,
    "code fence": f"```csv\n{CLEAN}```\n",
    "upper-case header": f"{HEADER.upper()}\n{BODY}",
    "lower-case header": f"{HEADER.lower()}\n{BODY}",
    "header in words": f"File name,Speaker ID,Class,Gender,Age (years),G,G mean\n{BODY}",
    "unknown path header": CLEAN.replace("path,", "Datei,"),
    "units": f"{HEADER}\n,,,,years,0-3,-\n{BODY}",
    "repeated header": CLEAN.replace("audio/b", f"{HEADER}\naudio/b"),
    "total and footnote": CLEAN + "Total,,,,152,5,4.5\nExported on Monday\n",
    "comment": CLEAN.replace("audio/b", "# second visit\naudio/b"),
    "label case": CLEAN.replace("007,healthy", "007,Healthy ").replace("Zoë,h", "Zoë,H"),
    "label with a full stop": CLEAN.replace("007,healthy", "007,healthy."),
    "speaker spelling": CLEAN.replace("b.wav,S01", "b.wav,s01\u00a0\u200b"),
    "spaces": CLEAN.replace(",", " , "),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "sex in words": CLEAN.replace(",F,", ",female,").replace(",M,", ",Male,"),
    "age in words": CLEAN.replace(",20,", ",20 years,").replace("F,,", "F,n/a,"),
    "spreadsheet error": CLEAN.replace("F,,", "F,#DIV/0!,"),
    "guarded id": CLEAN.replace("007", '="007"'),
    "backslashes": CLEAN.replace("/", "\\"),
    "another computer's paths": CLEAN.replace("audio/", "C:\\Users\\me\\study\\audio\\"),
    "copied as path": CLEAN.replace("audio/a.wav", '"""audio/a.wav"""'),
    "path case": CLEAN.replace("audio/a.wav", "Audio/A.WAV"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
}


@pytest.fixture
def expected(tmp_path):
    paths = [tmp_path / "audio" / f"{name}.wav" for name in ("a", "José", "b", "c")]
    touch(*paths)
    return pd.DataFrame(
        {
            "path": list(map(str, paths)),
            "speaker": ["007", "S01", "S01", "Zoë"],
            "label": ["healthy", "pathological", "pathological", "healthy"],
            "sex": list("FMMF"),
            "age": [20, 66, 66, np.nan],
            "G": [0, 2, 3, 0],
            "G_mean": [0.333, 1.667, 2.5, 0],
        }
    )


@pytest.fixture
def read(tmp_path):
    def load(text, saved_as="utf-8", **options):
        (tmp_path / "list.csv").write_bytes(text.encode(saved_as))
        return load_manifest(tmp_path / "list.csv", **options)

    return load


def touch(*paths):
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


@pytest.mark.parametrize("form", AS_PEOPLE_SAVE_IT)
def test_every_form_gives_the_same_table(form, expected, read):
    pd.testing.assert_frame_equal(read(AS_PEOPLE_SAVE_IT[form]), expected)


def test_excel_with_a_title_a_padded_id_and_merged_cells(expected, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet("Voices")
    sheet.append(["Voice study"])
    sheet.append(list(expected))
    for row in expected.replace({np.nan: None}).to_numpy().tolist():
        sheet.append(row)
    sheet["B3"], sheet["B3"].number_format = 7, "000"
    sheet.merge_cells("B4:B5")
    workbook.save(tmp_path / "list.xlsx")
    pd.testing.assert_frame_equal(load_manifest(tmp_path / "list.xlsx"), expected)

    workbook.copy_worksheet(sheet)
    workbook.save(tmp_path / "list.xlsx")
    with pytest.raises(ValueError, match="several of its sheets"):
        load_manifest(tmp_path / "list.xlsx")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(encoding, expected, read):
    with pytest.raises(ValueError, match="not UTF-8 text.*CSV UTF-8.*encoding"):
        read(CLEAN, saved_as=encoding)
    pd.testing.assert_frame_equal(read(CLEAN, saved_as=encoding, encoding=encoding), expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no column of recordings"),
        (BODY, "needs a header"),
        (HEADER, "no rows"),
        (CLEAN.replace("2.5", "2,5"), "line 4 has more cells"),
        (CLEAN.replace("2.5", "2,5").replace("\n", ",\n"), "line 4 has more cells"),
        (CLEAN.replace(",20,", ",2O,"), "line 2 has the age '2O'"),
        (CLEAN.replace("G_mean", "age"), "several columns are called 'age'"),
        (CLEAN.replace("G_mean", "Speaker"), "could be the speaker"),
        (CLEAN.replace(",healthy,F,20", ',"healthy,F,20'), "quotation mark"),
        (CLEAN.replace(",2.5", ',"2.5'), "quotation mark"),
        ("path;f0\na.wav;1,250", "'1,250' in line 2.*1250 or 1.25.*decimal"),
        ("path;x;y\na.wav;0,5;1.250", "'1.250' in line 2"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_cause(text, cause, read):
    with pytest.raises(ValueError, match=f"list.csv.*{cause}"):
        read(text)


def test_decimal_mark_comes_from_the_file_or_the_caller(read):
    assert read("path;x;y\na.wav;0,5;1,250").y[0] == 1.25
    assert read("path;x\na.wav;1,250", decimal=",").x[0] == 1.25
    assert read("path;x\na.wav;1,250", decimal=".").x[0] == 1250
    assert read("path;x\na.wav;1.250,5").x[0] == 1250.5


def test_ids_stay_text_and_numeric_labels_are_numbers(read):
    corpus = read("path,speaker,label,visit_id,room\na.wav,1e3,0,12,01\nb.wav,NA,1.0,13,02")
    assert corpus.iloc[:, 1:].to_numpy().tolist() == [
        ["1e3", 0, "12", "01"],
        ["NA", 1, "13", "02"],
    ]


def test_a_row_without_a_file_is_kept(read, tmp_path):
    corpus = read("path,speaker\n,S1\ngone.wav,S2\n,S3")
    assert corpus.path.fillna("").tolist() == ["", str(tmp_path / "gone.wav"), ""]


def test_m_is_not_taken_for_male_beside_h(read):
    assert read("path,sex\na.wav,H\nb.wav,m").sex.tolist() == ["H", "m"]


def test_moved_paths_never_collapse_onto_one_file(read, tmp_path):
    touch(tmp_path / "1.wav")
    corpus = read("path\nD:\\study\\healthy\\1.wav\nD:\\study\\patients\\1.wav")
    assert corpus.path.tolist() == ["D:/study/healthy/1.wav", "D:/study/patients/1.wav"]


def test_a_column_per_vowel_and_renaming(read, tmp_path):
    corpus = read("Proband,a,i\n01,1a.wav,1i.wav\n02,2a.wav,", columns={"proband": "speaker"})
    assert corpus.speaker.tolist() == ["01", "02"]
    assert corpus.i.fillna("").tolist() == [str(tmp_path / "1i.wav"), ""]


def test_folder_with_a_subfolder_per_class(tmp_path):
    names = ["Healthy/ann/S1_a.WAV", "Healthy/ann/S1_i.wav", "polyp/bo/S2_a.flac"]
    litter = ["polyp/._S2_a.flac", "polyp/notes.txt", "polyp/S2.egg", ".hidden/x.wav"]
    touch(*(tmp_path / name for name in names + litter))
    corpus = load_manifest(tmp_path)
    assert list(map(Path, corpus.path)) == [tmp_path / name for name in names]
    assert corpus.label.tolist() == ["healthy", "healthy", "polyp"]
    assert "speaker" not in corpus
    for rule, speakers in {
        "folder": ["ann", "ann", "bo"],
        "file": ["S1_a", "S1_i", "S2_a"],
        r"S(\d)_": ["1", "1", "2"],
    }.items():
        assert load_manifest(tmp_path, speakers_from=rule).speaker.tolist() == speakers
    with pytest.raises(ValueError, match="finds no speaker in S2_a.flac"):
        load_manifest(tmp_path, speakers_from="S1")


def test_real_manifest(data):
    corpus = load_manifest(data / "svd")
    assert corpus.label.value_counts().to_dict() == {"pathological": 230, "healthy": 179}
    assert corpus.speaker.nunique() == 356


def test_a_last_row_with_another_delimiter_is_no_footnote(read):
    assert len(read("path,speaker\na.wav,1\nnew take.wav;2")) == 2


def test_an_id_exported_as_a_float_is_the_same_speaker(read):
    corpus = read("path,speaker\na.wav,12\nb.wav,12.0\nc.wav,3.0\nd.wav,3.1")
    assert corpus.speaker.tolist() == ["12", "12", "3.0", "3.1"]


def test_a_dash_is_a_class_only_beside_a_plus(read):
    assert read("path,label\na.wav,healthy\nb.wav,-").label.isna().tolist() == [False, True]
    assert read("path,label\na.wav,+\nb.wav,-").label.tolist() == ["+", "-"]


def test_a_name_without_its_suffix_finds_the_only_such_recording(read, tmp_path):
    for name in ("one.WAV", "one.txt", "two.wav", "two.mp3"):
        (tmp_path / name).touch()
    assert [Path(path).name for path in read("file\none\ntwo").path] == ["one.WAV", "two"]


def test_a_folder_owns_up_to_recordings_in_other_formats(tmp_path):
    for name in ("converted.wav", "converted.wma", "phone.AMR"):
        (tmp_path / name).touch()
    with pytest.warns(UserWarning, match=r"1 file.*phone\.AMR"):
        assert len(load_manifest(tmp_path)) == 1
