"""The user's filing rules, which take precedence over the learner."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gnusmail.core.rule_conditions import CONDITIONS


class RuleInput(NamedTuple):
    """The parts of a message that rules look at."""

    sender: str
    receivers: Sequence[str]
    mailing_list: str
    subject: str


@dataclass(frozen=True, slots=True)
class Rule:
    """A `[[rules]]` table. All its conditions must hold, in any letter case. The first to match wins.

    Each condition lists alternatives, in the forms that `read_condition` gives.
    """

    sender: tuple[str, ...] = field(
        default=(), metadata={"help": "The sender's address, or `*@` and a domain."}
    )
    domain: tuple[str, ...] = field(default=(), metadata={"help": "The sender's domain, or one above it."})
    receiver: tuple[str, ...] = field(
        default=(), metadata={"help": "An address in `To`, `Cc` or `Delivered-To`, or `*@` and a domain."}
    )
    list: tuple[str, ...] = field(
        default=(),
        metadata={"help": "The id in the `List-Id` header, its first word, or the list's address."},
    )
    subject: tuple[str, ...] = field(default=(), metadata={"help": "Text that the subject contains."})
    account: str | None = field(default=None, metadata={"help": "The one account that the rule is for."})
    folder: str | None = field(default=None, metadata={"help": "Always file such mail here."})
    never_move: bool = field(default=False, metadata={"help": "Leave such mail in the inbox."})

    @property
    def conditions(self) -> dict[str, tuple[str, ...]]:
        return {name: values for name in CONDITIONS if (values := getattr(self, name))}

    def __str__(self) -> str:
        conditions = " and ".join(
            f"{name} " + " or ".join(f'"{value}"' for value in values)
            for name, values in self.conditions.items()
        )
        return f"{conditions}: " + (f'always "{self.folder}"' if self.folder else "never move")
