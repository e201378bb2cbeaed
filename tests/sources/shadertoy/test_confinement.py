"""What a downloaded shader may read, and how much memory its buffers may take."""

import json

import pytest
from PIL import Image

from learned_shader.base.errors import LearnedShaderError
from learned_shader.sources import probe

FLAT = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p); }"
CUBE = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, vec3(0, -1, 0)); }"


def export(kind, code):
    inputs = [{"channel": 0, "type": kind, "id": "x", "filepath": "/media/a/sky.png"}]
    inputs[0]["sampler"] = {"vflip": False}
    return json.dumps({"renderpass": [{"type": "image", "code": code, "inputs": inputs}]})


IMPORTING = (
    '/*{"IMPORTED": {"a": {"PATH": "sky.png"}}}*/ void main() { gl_FragColor = IMG_THIS_PIXEL(a); }'
)


@pytest.fixture
def folder(tmp_path):
    """It has a black cube map, and beside it lies a white picture."""
    for name in ("shader", "private"):
        (tmp_path / name).mkdir()
    Image.new("RGB", (2, 2), "white").save(tmp_path / "private/photo.png")
    for ending in ("", "_1", "_2", "_3", "_4", "_5"):
        Image.new("RGB", (2, 2)).save(tmp_path / f"shader/sky{ending}.png")
    return tmp_path / "shader"


def link(path, target):
    path.unlink()
    path.symlink_to(target)


@pytest.mark.parametrize(
    ("name", "text", "linked"),
    [
        ("a.json", export("texture", FLAT), "sky.png"),
        ("a.json", export("cubemap", CUBE), "sky_3.png"),
        ("a.glsl", f'#iChannel0 "sky.png"\n{FLAT}', "sky.png"),
        ("a.glsl", f'#iChannel0 "sky.png"\n#iChannel0::Type "CubeMap"\n{CUBE}', "sky_3.png"),
        ("a.fs", IMPORTING, "sky.png"),
    ],
    ids=["texture", "face", "directive", "directive's face", "isf"],
)
def test_a_link_out_of_the_folder_needs_permission(picture, folder, name, text, linked):
    (folder / name).write_text(text)
    link(folder / linked, "../private/photo.png")
    with pytest.raises(LearnedShaderError, match=f"{linked} is outside.*-I DIR"):
        picture(folder / name)
    assert picture(folder / name, include_folders=[folder.parent / "private"]).min() == 1
    link(folder / linked, "sky_1.png")
    assert picture(folder / name).max() == 0


def test_a_file_that_the_user_names_may_be_anywhere_but_not_the_faces_that_follow(picture, folder):
    (flat := folder / "a.json").write_text(export("texture", FLAT))
    (folder.parent / "other").mkdir()
    (cube := folder.parent / "other/a.glsl").write_text(CUBE)
    channels = {0: folder / "sky.png"}
    link(folder / "sky.png", "../private/photo.png")
    assert picture(flat, channels=channels).min() == 1
    assert picture(cube, channels=channels).max() == 0
    link(folder / "sky_3.png", "../private/photo.png")
    with pytest.raises(LearnedShaderError, match=r"sky_3\.png is outside"):
        picture(cube, channels=channels)


@pytest.mark.parametrize(("count", "side", "size"), [(31, 2048, (8, 4)), (4, "$WIDTH", (4096, 8))])
def test_buffers_past_the_limit_are_refused_untried(
    picture, tmp_path, monkeypatch, count, side, size
):
    monkeypatch.delattr(probe, "_in_child")
    own = {"FLOAT": True, "PERSISTENT": True, "WIDTH": side, "HEIGHT": side}
    header = json.dumps({"PASSES": [*({"TARGET": f"b{n}", **own} for n in range(count)), {}]})
    reads = "+".join(f"IMG_THIS_PIXEL(b{n})" for n in range(min(count, 15)))
    (tmp_path / "a.fs").write_text(f"/*{header}*/ void main() {{ gl_FragColor = {reads}; }}")
    with pytest.raises(LearnedShaderError, match=r"a\.fs need [\d,]+ MiB.*limit is 1,536 MiB"):
        picture(tmp_path / "a.fs", size=size)
