from dataclasses import replace

import pytest

from learned_shader.run.verdict.judging import Candidate, Verdict
from learned_shader.run.verdict.playback import Playback


def verdict(source_ms, learned_db, texture_db, texture_ms=0.1, source_bytes=900):
    return Verdict(
        Candidate(source_ms, 100, source_bytes),
        Candidate(1.0, learned_db, 3456),
        Candidate(texture_ms, texture_db, 3456),
        (12, 12, 8),
        "a GPU",
        False,
        "gpu",
    )


@pytest.mark.parametrize(
    ("measured", "best", "words"),
    [
        (
            (6.0, 41, 32),
            "learned",
            "Yes, if 41.0 dB looks right to you: on this GPU the network draws 6.0",
        ),
        ((0.11, 50, 45), "source", "No, keep the shader: on this GPU the shader is cheap already"),
        ((1.2, 50, 20), "source", "the network draws about as fast as the shader."),
        ((0.5, 50, 45), "texture", "as the network; a plain texture, at 45.0 dB, draws 5.0 times"),
        ((6.0, 24, 20), "source", "but at 24.0 dB the difference is plain to see."),
        ((6.0, 24, 33), "texture", "plain to see; a plain texture, at 33.0 dB"),
        ((6.0, 41, 40.8), "texture", "No, bake it instead"),
        ((6.0, 41, 40.8, 3.0), "learned", "Yes"),
        ((None, 38, 33, 0.1, 345_600), "learned", "takes 1.00% of the picture's bytes"),
        ((None, 38, 33, 0.1, 900), "source", "No, keep the picture: the network saves no space."),
        ((None, 38, 39, 0.1, 345_600), "texture", "No, bake it instead"),
    ],
)
def test_the_sentence_follows_from_the_measurements(measured, best, words):
    result = verdict(*measured).as_json()
    assert result["best"] == best
    assert words in result["sentence"]
    assert result["replace"] == (best == "learned") == result["sentence"].startswith("Yes")
    assert result["sentence"].count(". ") == 0


@pytest.mark.parametrize(
    ("source_ms", "learned_db", "video_db", "video_bytes", "best", "words"),
    [
        (50, 32.8, 35.9, 3000, "video", "H.264 of the same size reaches 35.9 dB to the network's"),
        (50, 27.0, 35.0, 3456, "video", "the network needs no decoder"),
        (50, 35.6, 35.9, 3456, "learned", "and H.264 35.9 dB."),
        (50, 32.8, 35.9, 5000, "learned", "of its size reaches 25.0 dB."),
        (50, 24.0, 28.0, 3456, "source", "plain to see"),
        (1, 32.8, 35.9, 3456, "source", "about as fast"),
    ],
)
def test_a_better_video_is_never_passed_over(
    source_ms, learned_db, video_db, video_bytes, best, words
):
    drawn = verdict(source_ms, learned_db, 25)
    result = replace(
        drawn,
        learned=replace(drawn.learned, playback=Playback(learned_db, 20, 20)),
        video=Candidate(None, video_db, video_bytes, Playback(video_db, 20, 20)),
        cures="Try more.",
    ).as_json()
    assert (result["best"], result["replace"]) == (best, best == "learned")
    assert words in result["sentence"]
    assert result["advice"] == ("Try more." if best == "video" or learned_db < 30 else None)
