import pytest

from learned_shader.checkpoint.reading import read_checkpoint

from maps import material, save


@pytest.fixture(scope="session")
def phone_material(cli, learned_material, tmp_path_factory):
    """The same set, in RGBA4."""
    folder = tmp_path_factory.mktemp("phone") / "rock"
    cli("train", learned_material[0], "-o", folder, "--steps", 1500, "--latents", "rgba4")
    return folder


@pytest.fixture(params=["bc5", "rgba4"])
def rock(request, learned_material):
    is_default = request.param == "bc5"
    return read_checkpoint(
        learned_material[1] if is_default else request.getfixturevalue("phone_material")
    )


@pytest.fixture
def originals(tmp_path):
    """Its maps as ROLE.png. With `flipped.png` for its normals, a mesh must look wrong."""
    maps = material((128, 128))
    for role, numbers in (maps | {"flipped": maps["normal"] * [1, -1, 1] + [0, 1, 0]}).items():
        save(tmp_path / f"{role}.png", numbers)
