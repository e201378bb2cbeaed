"""The names that libraries, painters and engines give their maps."""

import pytest

from learned_shader.base.errors import ArgumentError
from learned_shader.sources.materials.choosing import choose, is_material

# Each file with the packing that it is taken for, or with nothing if it is passed over.
SETS = {
    "ambientCG": """Metal007.png Metal007_1K-JPG_Color.jpg=color Metal007_1K-JPG_NormalDX.jpg
        Metal007_1K-JPG_NormalGL.jpg=normal_gl Metal007_1K-JPG_Roughness.jpg=roughness
        Metal007_1K-JPG_Metalness.jpg=metalness Metal007_1K-JPG_AmbientOcclusion.jpg=occlusion
        Metal007_1K-JPG_Displacement.jpg=height Metal007_1K-JPG_Opacity.jpg=opacity
        Metal007_1K-JPG_Emission.jpg=emission Metal007_PREVIEW.jpg""",
    "Poly Haven": """rough_metal_02_diff_2k.jpg=color rough_metal_02_nor_gl_2k.exr=normal_gl
        rough_metal_02_nor_gl_2k.jpg rough_metal_02_arm_2k.jpg=orm rough_metal_02_spec_2k.jpg
        rough_metal_02_rough_2k.exr=roughness rough_metal_02_disp_2k.png=height
        rough_metal_02_bump_2k.png rough_metal_02_rough_ao_2k.jpg rough_metal_02.png""",
    "Substance": """Door_Base_Color.png=color Door_Normal_DirectX.png=normal_dx Door_Normal.png
        Door_Mixed_AO.png=occlusion Door_Metallic.png=metalness Door_Roughness.png=roughness
        Door_Height.png=height Door_Emissive.png=emission""",
    "Substance's tiles": """Door_BaseColor.1001.png=color Door_Normal.1001.png=normal
        Door_OcclusionRoughnessMetallic.1001.png=orm""",
    "Quixel": """tkxr_2K_Albedo.jpg=color tkxr_2K_AO.jpg=occlusion tkxr_2K_Cavity.jpg
        tkxr_2K_Displacement.exr=height tkxr_2K_Displacement.jpg tkxr_2K_Gloss.jpg
        tkxr_2K_Normal_LOD0.jpg=normal tkxr_2K_NormalBump.jpg tkxr_2K_Roughness.jpg=roughness
        tkxr_2K_Specular.jpg tkxr_2K_Translucency.jpg tkxr_Preview.png""",
    "Poliigon": """Tiles01_COL_2K_METALNESS.png=color Tiles01_NRM_2K_METALNESS.png=normal
        Tiles01_METALNESS_2K_METALNESS.png=metalness Tiles01_DISP_2K_METALNESS.png
        Tiles01_DISP16_2K_METALNESS.tif=height Tiles01_Sphere.png""",
    "glTF": """Helmet_baseColor.png=color Helmet_metallicRoughness.png=metallic_roughness
        Helmet_normal.png=normal Helmet_occlusion.png=occlusion Helmet_emissive.png=emission""",
    "Unity": "Floor_BaseMap.png=color Floor_MaskMap.png=mask Floor_NormalMap.png=normal",
    "Unity's older": """Floor_AlbedoTransparency.png=color Floor_Normal.png=normal
        Floor_MetallicSmoothness.png=metallic_smoothness""",
    "Unreal": """T_Wall_A_D.tga=color T_Wall_A_N.tga=normal T_Wall_A_ORM.tga=orm
        T_Wall_A_E.tga=emission""",
    "roles alone": "color.png=color metal.png=metalness smoothness.png=gloss notes.png",
    "roles first": "albedo_wall.png=color normal_wall.png=normal",
    "run together": "wallbasecolor.png=color wallroughness.png=roughness",
    "a bare colour": "brick.png=color brick_n.png=normal",
}


def folder_of(tmp_path, *names):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


def taken(folder, **given):
    return {each.file.name: each.packing.name for each in choose(folder, given).maps}


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize("library", SETS)
def test_a_set_is_known_in_any_letter_case(tmp_path, library, case):
    files = [word.partition("=") for word in SETS[library].split()]
    folder = folder_of(tmp_path, "licence.txt", "._hidden_color.png", *(case(f[0]) for f in files))
    assert is_material(folder)
    assert taken(folder) == {case(name): packing for name, _, packing in files if packing}


def test_maps_may_be_in_a_folder_of_their_own(tmp_path):
    folder = folder_of(tmp_path, "wood.png", "textures/wood_diff.jpg", "textures/wood_ao.jpg")
    assert taken(folder) == {"wood_diff.jpg": "color", "wood_ao.jpg": "occlusion"}


@pytest.mark.parametrize(
    "names", ["frame1.png frame2.png", "color_1.png color_2.png", "a1.png a2.png a3.png a_ao.png"]
)
def test_frames_are_no_material(tmp_path, names):
    assert not is_material(folder_of(tmp_path, *names.split()))


@pytest.mark.parametrize("other", ["wood_color.png", "rock_color_2.png", "wood_diffuse.png"])
def test_two_materials_in_one_folder_are_refused_until_one_is_named(tmp_path, other):
    folder = folder_of(tmp_path, "rock_color.png", "rock_normal.png", other)
    with pytest.raises(ArgumentError, match=r"both .* color map.* --map color="):
        taken(folder)
    assert taken(folder, color=tmp_path / other) == {other: "color", "rock_normal.png": "normal"}


def test_an_unclear_name_is_passed_over_with_the_flag_that_would_take_it(tmp_path):
    folder = folder_of(tmp_path, "rock_color.png", "rock_my bumps.png")
    (said,) = choose(folder, {}).others.values()
    assert said.endswith("add --map 'ROLE=rock_my bumps.png'")
