import pytest

from gnusmail.core import GnusmailError
from gnusmail.learning.ensemble import MIXER_INPUTS
from gnusmail.learning.mixer import load_mixer
from gnusmail.learning.scorers.folder_scorers import SCORER_INPUTS, FolderScorers
from tests.learning.streams import message_on


@pytest.mark.parametrize(("name", "inputs"), MIXER_INPUTS.items())
def test_each_input_of_a_shipped_mixer_has_a_name_of_its_own(name, inputs):
    weights = load_mixer(name, inputs).weights
    for kind, names in inputs._asdict().items():
        assert len(set(names)) == len(names) == len(weights[f"{kind} mean"])
    assert weights["fitted on"].item().startswith("enron-tuning")


def test_each_scorer_gives_as_many_inputs_as_it_names():
    scorers, example = FolderScorers(), message_on(1, 0)
    scorers.learn(scorers.weigh(example), 1)
    given = scorers.score([scorers.look_up(example)]).by_scorer
    assert {name: rows.shape[1] for name, rows in given.items()} == {
        name: len(names) for name, names in SCORER_INPUTS.items()
    }


@pytest.mark.parametrize("kind", ["candidates", "neighbours"])
def test_a_mixer_is_refused_when_two_inputs_have_changed_places(kind):
    first, second, *rest = getattr(inputs := MIXER_INPUTS["whether"], kind)
    with pytest.raises(GnusmailError, match="fitted on other inputs"):
        load_mixer("whether", inputs._replace(**{kind: (second, first, *rest)}))
