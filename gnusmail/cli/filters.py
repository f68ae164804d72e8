"""The `filters` command."""

from gnusmail.cli.options import Json
from gnusmail.cli.output import print_json, print_table, say, summary_line


def filters(*, as_json: Json = False) -> None:
    """List the filters that describe messages to the learner."""
    from gnusmail.engine.model.features import FeatureExtractor, installed_filters
    from gnusmail.storage.home import Home
    from gnusmail.storage.settings import load_settings

    disabled = load_settings(Home.find()).disabled_filters
    extractor = FeatureExtractor(disabled)
    listed = [
        {
            "name": entry.name,
            "package": entry.dist.name if entry.dist else None,
            "enabled": entry.name not in disabled,
            "description": summary_line(plugin) if (plugin := extractor.filters.get(entry.name)) else "",
            "error": extractor.problems.get(entry.name),
        }
        for entry in installed_filters()
    ]
    if as_json:
        print_json(listed)
        return
    print_table(
        ("Filter", "State", "Describes"),
        (
            (
                one["name"],
                "broken" if one["error"] else "on" if one["enabled"] else "off",
                one["error"] or one["description"],
            )
            for one in listed
        ),
    )
    say()
    say(f"To switch one off, put NAME = false under [filters] in {Home.find().settings_file}")
