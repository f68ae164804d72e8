from gnusmail.desktop.folder_tree import tree_rows

WORK = {"name": "work", "folders": [{"name": name} for name in ("b/y/1", "B c", "a", "b/x", "a/Zoë")]}
HOME = {"name": "home", "folders": [{"name": "a"}]}


def outline(accounts, typed="", closed=()):
    return [" " * row.depth + row.title for row in tree_rows(accounts, typed, closed)]


def test_each_folder_stands_under_its_parent_even_one_that_takes_no_mail():
    assert outline([WORK]) == ["a", " Zoë", "b", " x", " y", "  1", "B c"]


def test_a_search_looks_inside_closed_folders():
    closed = {("work", "a"), ("work", "b")}
    assert outline([WORK], closed=closed) == ["a", "b", "B c"]
    assert outline([WORK], "zoe", closed) == ["a", " Zoë"]


def test_several_accounts_each_have_a_heading():
    assert outline([WORK, HOME], closed={("work", "")}) == ["work", "home", " a"]


def test_a_mere_level_switches_all_below_it_and_a_folder_only_itself():
    switched = {row.name: [each["name"] for each in row.folders] for row in tree_rows([WORK], "", ())}
    assert (switched["a"], switched["b"]) == (["a"], ["b/y/1", "b/x"])
