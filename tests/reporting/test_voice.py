import re

import numpy as np
import pytest
import soundfile

from skvoice import AudioError, ClinicalFeatures
from skvoice.reporting import voice_report
from tests.signals import noise, vowel, whisper

RATE = 22050
VOICE = 0.1 * vowel(30, 150, 1.2, rate=RATE)


def report(recording, folder, **options):
    """The page, and the other cells of each table row by its first."""
    voice_report(recording, folder / "voice.html", **options)
    html = (folder / "voice.html").read_text(encoding="utf-8")
    rows = [re.findall(r"<td[^>]*>(.*?)</td>", row) for row in html.split("<tr>")]
    return html, {cells[0]: cells[1:] for cells in rows if cells}


def with_pauses(samples, decibels):
    room = samples.std() * 10 ** (decibels / 20) * noise(0.5, rate=RATE)
    return np.concatenate([room, samples, room])


def test_a_clean_recording_under_a_name_that_looks_like_markup(tmp_path):
    path = tmp_path / "<b>Zoë & $_$ {{ 7 }}.wav"
    soundfile.write(path, with_pauses(VOICE, -50), RATE)
    html, rows = report(path, tmp_path)
    assert "&lt;b&gt;Zoë &amp; $_$ {{ 7 }}.wav" in html and "<b>" not in html
    assert str(tmp_path) not in html and html.count("not a medical device") == 1
    assert re.findall(r'(?:src|href)="(.{14})', html) == ["data:image/png"]
    assert float(rows["f0, mean"][0]) == pytest.approx(150, abs=1) and rows["f0, mean"][1] == "Hz"
    assert rows["cpps"][:2] == [f"{ClinicalFeatures().transform([path])[0, 0]:.2f}", "dB"]
    assert rows["Length"][0] == "1.20 s of sound"
    assert re.match("(50|51) dB under", rows["Background noise"][0])
    assert "Problem" not in html and "Not measured" not in html and 'class="warning"' not in html


def test_clipping_and_a_noisy_room_are_pointed_out(tmp_path):
    html, rows = report((with_pauses(VOICE.clip(-0.1, 0.1), -20), RATE), tmp_path)
    verdicts = [rows[name][1] for name in ("Clipping", "Length", "Bandwidth", "Background noise")]
    assert verdicts == ["Problem", "Fine", "Fine", "Problem"]
    assert "See: clipping, background noise." in html


def test_a_short_telephone_recording_says_why_measures_are_missing(tmp_path):
    _, rows = report((vowel(30, seconds=0.06, rate=8000), 8000), tmp_path)
    assert rows["Bandwidth"][:2] == ["4.0 kHz", "Problem"] and rows["Length"][1] == "Problem"
    assert rows["cpps"][0] == "–" and "too little bandwidth" in rows["cpps"][2]
    assert "a second of unbroken voice" in rows["ftri"][2]
    assert rows["Background noise"][0] == "Unknown"


def test_a_whisper_in_a_chosen_channel_has_no_pitch(tmp_path):
    stereo = np.column_stack([VOICE, 0.1 * whisper(1.2, rate=RATE)]), RATE
    with pytest.raises(AudioError, match="channel="):
        report(stereo, tmp_path)
    html, rows = report(stereo, tmp_path, channel=1)
    assert "No pitch was found" in html and "There is no pitch" in rows["jitter_local"][2]
    assert float(rows["cpps"][0]) < 6


def test_nothing_is_overwritten_by_a_failure(tmp_path):
    page, path = tmp_path / "voice.html", tmp_path / "a.wav"
    page.write_text("earlier")
    with pytest.raises(AudioError, match="silent"):
        voice_report((np.zeros(RATE), RATE), page)
    soundfile.write(path, VOICE, RATE)
    with pytest.raises(ValueError, match="the recording itself"):
        voice_report(path, path)
    assert page.read_text() == "earlier" and soundfile.info(path).frames == len(VOICE)
