import pytest

from tests.support.product import Gnusmail, fill_folders

TRAVEL_RULE = '[[rules]]\ndomain = "travel.example"\nfolder = "Travel"\n'


@pytest.fixture
def filing(tmp_path):
    """Makes a gnusmail that files travel mail on arrival, by a rule, so that no test rests on the learner."""

    def start(program):
        fill_folders(program, each=2)
        gnusmail = Gnusmail(tmp_path / "home").add(program)
        with gnusmail.home.settings_file.open("a") as file:
            file.write(f"\n{TRAVEL_RULE}")
        gnusmail.catch_up()
        gnusmail("auto", "on", "--when", "arrival")
        return gnusmail

    return start
