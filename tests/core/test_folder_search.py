import pytest

from gnusmail.core.folder_search import FolderMatch, matches

FOLDERS = ["Charts", "Projects/Artwork", "Art", "Projects/Entwürfe", "Travel", "Taxes 2026", "Projects/Beta"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("entwu", [FolderMatch("Projects/Entwürfe"), FolderMatch("entwu", is_new=True)]),
        ("art", [FolderMatch("Art"), FolderMatch("Projects/Artwork"), FolderMatch("Charts")]),
        (" projects / art ", [FolderMatch("Projects/Artwork"), FolderMatch("projects/art", is_new=True)]),
        ("", [*map(FolderMatch, FOLDERS)]),
    ],
)
def test_the_closest_folder_comes_first(typed, expected):
    assert matches(typed, FOLDERS) == expected


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("Travle", "Travel"), ("artwrok", "Projects/Artwork"), ("Projcets/Beta", "Projects/Beta")],
)
def test_a_typo_offers_the_folder_before_a_new_one(typed, meant):
    assert matches(typed, FOLDERS) == [FolderMatch(meant, is_guess=True), FolderMatch(typed, is_new=True)]


@pytest.mark.parametrize("typed", ["Taxes 2027", "Projects/Zeta", "Old/Travel", "Garden"])
def test_a_name_that_is_really_new_is_not_taken_for_a_typo(typed):
    assert matches(typed, FOLDERS) == [FolderMatch(typed, is_new=True)]
